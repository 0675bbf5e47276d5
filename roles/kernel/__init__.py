from rocmfleet.roles.kernel.tasks import kernel

__all__ = ["kernel"]
