from rocmfleet.roles.rebuild.tasks import rebuild

__all__ = ["rebuild"]
