from rocmfleet.roles.access.tasks import access

__all__ = ["access"]
