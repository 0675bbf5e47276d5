"""One read-only look at a host, and what resolve() makes of it."""

import shlex
from dataclasses import dataclass

from rocmfleet import probe
from rocmfleet.catalog import load_catalog
from rocmfleet.checks import Host
from rocmfleet.errors import Failure
from rocmfleet.plan import Plan
from rocmfleet.resolve import Resolution, resolve
from rocmfleet.settings import Settings


@dataclass(frozen=True)
class Survey:
    settings: Settings
    state: probe.HostState
    resolution: Resolution

    @classmethod
    def of(cls, settings: Settings, state: probe.HostState) -> "Survey":
        return cls(settings, state, resolve(settings, state, load_catalog(settings.catalog)))

    @property
    def plan(self) -> Plan | None:
        found = self.resolution
        if not found.target:
            return None
        return Plan(self.settings, self.state, found.target, found.changes, found.findings)


def survey(host: Host, settings: Settings, or_unprivileged: bool = False) -> Survey:
    request = probe.Probe(settings)
    if or_unprivileged:
        # Still one command, and the script is sent once: $1 in both.
        privileged = host.backend.get_sudo_command('eval "$1"', None)
        either = f'{privileged} - "$1" || sh -c "$1"'
        answer = host.run(
            shlex.join(["sh", "-c", either, "-", request.command]), deadline=probe.DEADLINE
        )
    else:
        with host.sudo():
            answer = host.run(request.command, deadline=probe.DEADLINE)
    if answer.rc:
        raise Failure(f"the probe failed: {answer.stderr.strip()[-300:]}")
    return Survey.of(settings, request.read(answer.stdout))
