from rocmfleet.roles.repository.tasks import repository

__all__ = ["repository"]
