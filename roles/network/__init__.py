from rocmfleet.roles.network.tasks import network

__all__ = ["network"]
