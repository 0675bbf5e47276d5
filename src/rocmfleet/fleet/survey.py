"""One read-only look at a host, and what resolve() makes of it."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from rocmfleet import probe
from rocmfleet.catalog import load_catalog
from rocmfleet.checks import Host
from rocmfleet.errors import Failure
from rocmfleet.findings import Finding
from rocmfleet.plan import Plan
from rocmfleet.resolve import Resolution, resolve
from rocmfleet.settings import Settings

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Survey:
    settings: Settings
    state: probe.HostState
    resolution: Resolution

    @classmethod
    def of(cls, settings: Settings, state: probe.HostState) -> "Survey":
        return cls(settings, state, resolve(settings, state, load_catalog(settings.catalog)))

    @property
    def lasting_refusals(self) -> list[Finding]:
        """Being busy only puts a change off."""
        return [found for found in self.resolution.refusals if found.code != "gpu-busy"]

    @property
    def plan(self) -> Plan | None:
        found = self.resolution
        if not found.target:
            return None
        return Plan(self.settings, self.state, found.target, found.changes, found.findings)


def survey(host: Host, settings: Settings) -> Survey:
    request = probe.Probe(settings)
    with host.sudo():
        answer = host.run(request.command, deadline=probe.DEADLINE)
    if answer.rc:
        raise Failure(f"the probe failed: {answer.stderr.strip()[-300:]}")
    return Survey.of(settings, request.read(answer.stdout))


def in_parallel(work: Callable[[T], R], items: Iterable[T], at_once: int) -> list[R]:
    """An interrupt does not wait for the threads, which may be waiting for hosts."""
    pool = ThreadPoolExecutor(at_once)
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
