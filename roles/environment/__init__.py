from rocmfleet.roles.environment.tasks import environment

__all__ = ["environment"]
