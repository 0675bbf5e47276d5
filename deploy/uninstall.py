"""Remove what rocmfleet added, and leave the kernel's own driver working."""

from rocmfleet.roles.access import access
from rocmfleet.roles.containers import containers
from rocmfleet.roles.driver import driver
from rocmfleet.roles.environment import environment
from rocmfleet.roles.frameworks import frameworks
from rocmfleet.roles.kernel import kernel
from rocmfleet.roles.network import network
from rocmfleet.roles.packages import packages
from rocmfleet.roles.reboot import reboot
from rocmfleet.roles.rebuild import rebuild
from rocmfleet.roles.records import records
from rocmfleet.roles.repository import repository
from rocmfleet.runner import run

stack = (repository, packages, driver, rebuild, environment, access, kernel, network)
run(containers, frameworks, *stack, reboot, records, remove=True)
