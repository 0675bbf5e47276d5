"""Fetch each host's next release, and keep its present one for a rollback. It installs nothing.

`rocmfleet upgrade` runs this before it drains a host.
"""

from rocmfleet.roles.network import network
from rocmfleet.roles.repository import downloads
from rocmfleet.runner import run

run(network, downloads)
