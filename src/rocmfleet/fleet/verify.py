"""Runs every role's checks on every host."""

import importlib
import pkgutil
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.util import find_spec
from typing import Any

from rocmfleet.checks import Check, Host, NotInstalled
from rocmfleet.errors import Failure
from rocmfleet.findings import Finding
from rocmfleet.fleet.connection import connected
from rocmfleet.fleet.results import Result, Status, having
from rocmfleet.fleet.survey import survey
from rocmfleet.inventory.hosts import HostEntry
from rocmfleet.parallel import in_parallel
from rocmfleet.plan import Plan
from rocmfleet.shell import printable

NO_GPU = "needs a real GPU, and a sandbox host has none"
ROLES = "rocmfleet.roles"


@dataclass
class Report:
    host: HostEntry
    plan: Plan | None = None
    findings: tuple[Finding, ...] = ()
    results: list[Result] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not having(self.results, "failed")

    def as_json(self) -> dict[str, Any]:
        plan = self.plan
        return {
            "ok": self.ok,
            "sandbox": self.host.is_sandbox,
            "release": plan.target.release.version if plan else None,
            "route": plan.target.release.route if plan else None,
            "driver": plan.target.driver_name if plan else None,
            "gfx": plan.target.gfx if plan else [],
            "checks": [result.as_json() for result in self.results],
            "findings": [asdict(found) for found in self.findings],
        }


def verify(hosts: list[HostEntry], parallel: int, speed: bool = False) -> list[Report]:
    if not __debug__:
        raise Failure("Python is ignoring asserts, so no check could fail. Unset PYTHONOPTIMIZE.")
    checks = {name: check for name, check in discover_checks() if speed or not check.timed}
    return in_parallel(lambda entry: _verify_host(entry, checks), hosts, parallel)


@cache
def role_names() -> list[str]:
    """Found by name, so that a new role needs no line here."""
    found = pkgutil.iter_modules(importlib.import_module(ROLES).__path__)
    return [role.name for role in found if role.ispkg]


def discover_checks() -> Iterator[tuple[str, Check]]:
    for role in role_names():
        if find_spec(module := f"{ROLES}.{role}.checks"):
            members = vars(importlib.import_module(module)).values()
            yield from ((f"{role}.{c.name}", c) for c in members if isinstance(c, Check))


def _verify_host(entry: HostEntry, checks: dict[str, Check]) -> Report:
    report = Report(entry)
    try:
        with connected(entry) as host:
            plan = report.plan = _plan(host, report)
            for name, check in checks.items():
                if plan and check.applies(plan):
                    report.results.extend(_run(name, check, host, plan, entry.is_sandbox))
    except Failure as failure:
        report.results.append(Result("connection", "failed", printable(str(failure))))
    return report


def _plan(host: Host, report: Report) -> Plan | None:
    found = survey(host, report.host.settings)
    report.findings = found.resolution.findings
    refusals = printable(" ".join(map(str, found.resolution.lasting_refusals)))
    report.results.append(Result("settings", "failed" if refusals else "passed", refusals))
    return found.plan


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
