from rocmfleet.roles.reboot.tasks import reboot

__all__ = ["reboot"]
