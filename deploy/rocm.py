"""Bring every host to its ROCm settings: pyinfra inventories/lab.py deploy/rocm.py"""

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
from rocmfleet.roles.repairs import repairs
from rocmfleet.roles.repository import repository
from rocmfleet.runner import run

run(
    network,
    repository,
    repairs,
    packages,
    driver,
    rebuild,
    environment,
    access,
    kernel,
    reboot,
    frameworks,
    containers,
    records,
)
