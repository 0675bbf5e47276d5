"""Settings, host state and catalogue in; a target, or every reason to refuse, out. No I/O."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rocmfleet import paths
from rocmfleet.catalog import Catalog
from rocmfleet.errors import suggestion
from rocmfleet.findings import SEVERITIES, Finding, note, refuse
from rocmfleet.probe import HostState
from rocmfleet.resolve.cards import all_cards, card_findings, compute_cards
from rocmfleet.resolve.changes import ownership_findings, package_changes
from rocmfleet.resolve.driver import choose_driver
from rocmfleet.resolve.environment import gpu_variables
from rocmfleet.resolve.hardware import hardware_findings
from rocmfleet.resolve.installer import eula_findings, installer_for
from rocmfleet.resolve.kernel import hold_findings
from rocmfleet.resolve.packages import keys_for, sources_for, stacks_for
from rocmfleet.resolve.reboot import plan_reboot
from rocmfleet.resolve.rebuilds import is_due, old_card_notes, plan_rebuilds
from rocmfleet.resolve.releases import choose_releases
from rocmfleet.resolve.request import Request
from rocmfleet.resolve.space import space_findings
from rocmfleet.resolve.target import Card, Changes, Target
from rocmfleet.resolve.upgrades import upgrade_findings
from rocmfleet.resolve.upkeep import upkeep_findings
from rocmfleet.resolve.workloads import (
    image_findings,
    image_release,
    plan_containers,
    plan_environments,
    renewed_workloads,
    replaced_workloads,
    swapped_frameworks,
)
from rocmfleet.settings import Settings

__all__ = ["Resolution", "resolve", "resolve_removal"]


@dataclass(frozen=True)
class Resolution:
    findings: tuple[Finding, ...]
    # What was settled, even where a finding refuses it.
    target: Target | None = None
    changes: Changes = field(default_factory=Changes)
    cards: tuple[Card, ...] = ()

    @property
    def refusals(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "refuse"]

    @property
    def lasting_refusals(self) -> list[Finding]:
        """Being busy or locked only puts a change off."""
        return [found for found in self.refusals if found.code not in ("gpu-busy", "host-locked")]

    @property
    def refusals_of_an_idle_host(self) -> list[Finding]:
        return [found for found in self.refusals if found.code != "gpu-busy"]


def resolve(settings: Settings, state: HostState, catalog: Catalog) -> Resolution:
    cards = all_cards(settings, state, catalog)
    request = Request(settings, state, catalog, compute_cards(cards))
    foreign = [*_foreign_host(state)]
    findings = [*foreign, *card_findings(request, cards), *_setting_findings(request)]
    releases = [] if foreign else choose_releases(request, findings)
    if not foreign and not state.probed:
        findings.extend(old_card_notes(request, next(iter(releases), None)))
    if not releases:
        return Resolution(_settle(settings, findings), cards=request.cards)
    driver = choose_driver(request, releases, findings)
    stacks = stacks_for(request, releases, driver)
    sources = sources_for(request, [row for row in releases if row.apt_url], driver)
    variables = gpu_variables(request, releases[0], findings)
    users = _users(settings, state)
    target = Target(
        cards=request.cards,
        stacks=stacks,
        driver=driver,
        keys=keys_for(request, sources),
        sources=sources,
        installer=installer_for(request, stacks[0], driver, findings),
        rebuilds=plan_rebuilds(request, stacks, variables, findings),
        variables=variables,
        environments=plan_environments(request, releases[0], users, findings),
        containers=plan_containers(request, releases[0], users, findings),
        users=users,
        access_gid=state.group_ids.get(settings.access_group or ""),
        hold_kernel=settings.hold_kernel,
        kernel_args=tuple(dict.fromkeys(settings.kernel_args)),
        sysctl=settings.sysctl,
    )
    return _conclude(settings, state, catalog, target, findings)


def resolve_removal(settings: Settings, state: HostState, catalog: Catalog) -> Resolution:
    """For deploy/uninstall.py: the target is a host with no ROCm and the kernel's own driver."""
    if not state.ledger:
        return Resolution((note("not-managed", "rocmfleet has put nothing on this host."),))
    findings, target = [*_foreign_host(state)], Target()
    return _conclude(settings, state, catalog, target, findings)


def _conclude(
    settings: Settings, state: HostState, catalog: Catalog, target: Target, findings: list[Finding]
) -> Resolution:
    renewed = renewed_workloads(target, state, settings.refresh)
    changes = replace(
        package_changes(target, state, catalog),
        rebuilds=tuple(job for job in target.rebuilds if is_due(job, state)),
        renewed_workloads=renewed,
        replaced_workloads=replaced_workloads(target, state, renewed),
        must_be_idle="gpu-busy" not in settings.allow,
        must_have_room="disk-space" not in settings.allow,
    )
    for container in target.containers:
        version = image_release(container, state)
        findings.extend(image_findings(catalog, target, container.spec.image, version))
    findings.extend(swapped_frameworks(target, state, catalog))
    findings.extend(hold_findings(target, state))
    findings.extend(ownership_findings(target, state, changes))
    findings.extend(hardware_findings(target, state, catalog))
    findings.extend(upkeep_findings(settings, target, state, changes, catalog))
    findings.extend(upgrade_findings(settings, target, state))
    findings.extend(space_findings(target, state, changes))
    changes = plan_reboot(settings, target, state, changes, findings)
    return Resolution(_settle(settings, findings), target, changes, target.cards)


def _settle(settings: Settings, findings: list[Finding]) -> tuple[Finding, ...]:
    final = [
        replace(found, severity="warn", fix="rocm_allow lets this pass.")
        if found.severity == "refuse" and found.code in settings.allow
        else found
        for found in dict.fromkeys(findings)
    ]
    return tuple(sorted(final, key=lambda found: SEVERITIES.index(found.severity)))


def _users(settings: Settings, state: HostState) -> tuple[str, ...]:
    if settings.users is not None:
        return tuple(dict.fromkeys(settings.users))
    return () if settings.access_group or state.login in ("", "root") else (state.login,)


def _foreign_host(state: HostState) -> Iterator[Finding]:
    if state.os_id not in ("ubuntu", "debian") or state.machine != "x86_64":
        yield refuse(
            "os-unknown",
            f"This is {state.os_id} {state.os_version} on {state.machine}.",
            "rocmfleet is for Ubuntu and Debian on x86_64: take the host out of the inventory.",
        )
    if not state.ledger.readable:
        yield refuse(
            "ledger-newer",
            f"{paths.LEDGER} is in a format that this rocmfleet does not know.",
            "Upgrade rocmfleet on this controller.",
        )


def _setting_findings(request: Request) -> Iterator[Finding]:
    settings, state, known = request.settings, request.state, request.catalog.usecases
    for name in (name for name in settings.usecases if name not in known):
        message = f"{name} is not a use case.{suggestion(name, known)}"
        yield refuse(
            "usecase-unknown", message, f"Set rocm_usecases to some of: {', '.join(known)}."
        )
    yield from eula_findings(request)
    if not state.probed:
        return
    for user in (user for user in settings.named_users if user not in state.user_groups):
        message = f"The host has no user {user}."
        yield refuse("user-unknown", message, "Create the account, or correct its name.")
    if settings.access_group and settings.access_group not in state.group_ids:
        message = f"The host has no group {settings.access_group}."
        fix = "Check `getent group` on it, or correct rocm_access_group."
        yield refuse("access-group-unknown", message, fix)
    for key in (key for key in settings.sysctl if key not in state.sysctl):
        message = f"The kernel has no parameter {key}."
        yield refuse("sysctl-unknown", message, "Check `sysctl -a` on it, and correct rocm_sysctl.")
    if settings.kernel_args and state.next_cmdline is None and state.health.as_root:
        message = "The host does not boot through GRUB, so kernel arguments cannot be set."
        yield refuse("no-grub", message, "Set them in its boot loader and drop rocm_kernel_args.")
