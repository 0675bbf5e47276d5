from rocmfleet.roles.frameworks.tasks import frameworks

__all__ = ["frameworks"]
