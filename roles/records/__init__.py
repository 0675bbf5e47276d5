from rocmfleet.roles.records.tasks import records

__all__ = ["records"]
