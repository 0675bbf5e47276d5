from rocmfleet.roles.driver.tasks import driver

__all__ = ["driver"]
