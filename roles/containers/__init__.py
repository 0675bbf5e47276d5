from rocmfleet.roles.containers.tasks import containers

__all__ = ["containers"]
