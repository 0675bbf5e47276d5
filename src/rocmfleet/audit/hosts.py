"""What there is to say about one host."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from rocmfleet.catalog import load_catalog
from rocmfleet.errors import Failure
from rocmfleet.findings import Finding, refuse, warn
from rocmfleet.fleet.connection import connected
from rocmfleet.fleet.drift import drift
from rocmfleet.fleet.survey import Survey, survey
from rocmfleet.inventory.hosts import HostEntry
from rocmfleet.probe import HostState
from rocmfleet.probe.state import Module
from rocmfleet.resolve.installed import installed_releases, what_is_installed
from rocmfleet.resolve.target import Target
from rocmfleet.resolve.upkeep import amd_entries
from rocmfleet.shell import plain

NEEDS_ROOT = (
    "other users' GPU processes, the kernel's log, GRUB's menu, apt's lock, Secure Boot's keys, "
    "Docker's images and the proxy's settings"
)


@dataclass
class HostAudit:
    name: str
    facts: dict[str, Any] = field(default_factory=dict)
    drift: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.drift and not any(found.severity == "refuse" for found in self.findings)

    @property
    def status(self) -> str:
        if not self.facts:
            return "unreachable"
        refused = any(found.severity == "refuse" for found in self.findings)
        return "refused" if refused else "drifted" if self.drift else "ok"

    def as_json(self) -> dict[str, Any]:
        findings = [asdict(found) for found in self.findings]
        return {"ok": self.ok, "status": self.status, "drift": self.drift, "findings": findings} | (
            self.facts
        )


def audit_host(entry: HostEntry) -> HostAudit:
    try:
        with connected(entry) as host:
            return audit_of(entry.name, survey(host, entry.settings, or_unprivileged=True))
    except Failure as failure:
        fix = "Check that `ssh HOST` works with the inventory's settings."
        return HostAudit(entry.name, findings=[refuse("unreachable", plain(f"{failure}."), fix)])


def audit_of(name: str, found: Survey) -> HostAudit:
    findings, plan = list(found.resolution.findings), found.plan
    if not found.state.health.as_root:
        message = f"Without sudo, the audit could not see {NEEDS_ROOT}."
        findings.append(warn("not-root", message, "Give the SSH user sudo, or its password."))
    return HostAudit(
        name,
        plain(_facts(found)),
        plain(drift(plan)) if plan and not found.resolution.lasting_refusals else [],
        [replace(each, message=plain(each.message), fix=plain(each.fix)) for each in findings],
    )


def _facts(found: Survey) -> dict[str, Any]:
    state, catalog = found.state, load_catalog(found.settings.catalog)
    installed, target = what_is_installed(state, catalog), found.resolution.target
    gpus = [(device, catalog.find_gpu(device.pci_id)[1]) for device in state.devices]
    return {
        "os": f"{state.os_id} {state.os_version}",
        "gpus": [
            {"address": device.address, "pci_id": device.pci_id, "name": row.name}
            | {"gfx": row.gfx or device.reported_gfx, "firmware": device.firmware}
            for device, row in gpus
        ],
        "kernel": {"running": state.kernel, "next": state.next_kernel},
        "driver": {
            "release": installed.driver,
            "loaded": _module(state.loaded),
            "installed": _module(state.modules.get(state.kernel or "")),
        },
        "release": installed.release,
        "releases": sorted(installed_releases(state)),
        "wanted": _wanted(target) if target else None,
        "sources": _sources(state),
        "environments": {
            name: {
                package: version
                for package, version in packages.items()
                if any(package in (*r.names, *r.cuda_names) for r in catalog.frameworks.values())
            }
            for name, packages in state.distributions.items()
        },
        "containers": {row[0]: row[-1] for row in state.ledger.rows("image")},
    }


def _wanted(target: Target) -> dict[str, Any]:
    extras = [stack.release.version for stack in target.stacks[1:]]
    return {"release": target.release_name, "extra_releases": extras, "driver": target.driver_name}


def _module(module: Module | None) -> str | None:
    # The kernel's own has no version.
    return (module.version or "inbox") if module else None


def _sources(state: HostState) -> dict[str, list[str]]:
    return {
        path: [state.files[path].split("\n")[number - 1].strip() for number in numbers]
        for path, numbers in amd_entries(state, ours_too=True).items()
    }
