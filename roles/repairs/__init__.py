from rocmfleet.roles.repairs.tasks import repairs

__all__ = ["repairs"]
