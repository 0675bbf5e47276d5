from rocmfleet.roles.packages.tasks import packages

__all__ = ["packages"]
