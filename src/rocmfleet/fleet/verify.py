"""Runs every role's checks on every host."""

import importlib
import pkgutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Literal

from rocmfleet import probe
from rocmfleet.catalog import load_catalog
from rocmfleet.checks import Check, Host, NotInstalled
from rocmfleet.errors import Failure
from rocmfleet.fleet.connection import open_host
from rocmfleet.inventory.hosts import HostEntry
from rocmfleet.plan import Plan
from rocmfleet.resolve import resolve
from rocmfleet.shell import printable

Status = Literal["passed", "failed", "skipped"]
NO_GPU = "needs a real GPU, and a sandbox host has none"
ROLES = "rocmfleet.roles"


@dataclass(frozen=True)
class Result:
    name: str
    status: Status
    message: str = ""
    seconds: float = 0


@dataclass
class Report:
    host: HostEntry
    plan: Plan | None = None
    results: list[Result] = field(default_factory=list)

    def having(self, status: Status) -> list[Result]:
        return [result for result in self.results if result.status == status]

    @property
    def ok(self) -> bool:
        return not self.having("failed")


def verify(hosts: list[HostEntry], parallel: int, speed: bool = False) -> list[Report]:
    if not __debug__:
        raise Failure("Python is ignoring asserts, so no check could fail. Unset PYTHONOPTIMIZE.")
    checks = {name: check for name, check in discover_checks() if speed or not check.timed}
    pool = ThreadPoolExecutor(parallel)
    try:
        return list(pool.map(lambda entry: _verify_host(entry, checks), hosts))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def discover_checks() -> Iterator[tuple[str, Check]]:
    """Found by name, so that a new role needs no line here."""
    for role in pkgutil.iter_modules(importlib.import_module(ROLES).__path__):
        if role.ispkg and find_spec(module := f"{ROLES}.{role.name}.checks"):
            members = vars(importlib.import_module(module)).values()
            yield from ((f"{role.name}.{c.name}", c) for c in members if isinstance(c, Check))


def _verify_host(entry: HostEntry, checks: dict[str, Check]) -> Report:
    report = Report(entry)
    try:
        host = open_host(entry)
        with closing(host.backend):
            plan = report.plan = _plan(host, report)
            for name, check in checks.items():
                if plan and check.applies(plan):
                    report.results.extend(_run(name, check, host, plan, entry.is_sandbox))
    except Failure as failure:
        report.results.append(Result("connection", "failed", printable(str(failure))))
    return report


def _plan(host: Host, report: Report) -> Plan | None:
    settings = report.host.settings
    request = probe.Probe(settings)
    with host.sudo():
        answer = host.run(request.command, deadline=probe.DEADLINE)
    if answer.rc:
        raise Failure(f"the probe failed: {answer.stderr.strip()[-300:]}")
    state = request.read(answer.stdout)
    resolution = resolve(settings, state, load_catalog(settings.catalog))
    # Being busy only stops a change; what that change would mend, the checks report.
    refusals = [str(found) for found in resolution.refusals if found.code != "gpu-busy"]
    report.results.append(
        Result("settings", "failed" if refusals else "passed", " ".join(refusals))
    )
    if not resolution.target:
        return None
    return Plan(settings, state, resolution.target, resolution.changes, resolution.findings)


def _run(name: str, check: Check, host: Host, plan: Plan, sandbox: bool) -> list[Result]:
    if check.needs_gpu and sandbox:
        return [Result(name, "skipped", NO_GPU)]
    started = time.monotonic()
    status: Status = "passed"
    try:
        message = check.body(host, plan) or ""
    except NotInstalled:
        return []
    except Failure:
        raise
    except Exception as error:
        # testinfra raises other kinds too where its subject is missing.
        status, message = "failed", str(error) or type(error).__name__
    return [Result(name, status, printable(message)[:600], time.monotonic() - started)]
