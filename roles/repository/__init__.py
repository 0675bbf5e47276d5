from rocmfleet.roles.repository.tasks import downloads, repository

__all__ = ["downloads", "repository"]
