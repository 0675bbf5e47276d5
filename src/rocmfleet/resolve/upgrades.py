"""What upgrades add to the rules: their locks, their failures, and their way back."""

from collections.abc import Iterator

from rocmfleet import paths
from rocmfleet.findings import Finding, refuse
from rocmfleet.probe import HostState
from rocmfleet.records import Deployed, UpgradeLock
from rocmfleet.resolve.target import Changes, Target
from rocmfleet.settings import Settings


def deployed(state: HostState) -> Deployed | None:
    return Deployed.parse(state.files.get(paths.DEPLOYED))


def kept(state: HostState) -> Deployed | None:
    """What the host had before its last upgrade, where the packages for it are all there."""
    return Deployed.parse(state.files.get(paths.KEPT_DEPLOYED))


def to_record(settings: Settings, target: Target) -> Deployed:
    return Deployed.of(settings, target.release_name, target.driver_name)


def returns_to_kept(target: Target, state: HostState) -> bool:
    earlier = kept(state)
    wanted = (target.release_name, target.driver_name) if target.stacks else None
    return earlier is not None and wanted == (earlier.release, earlier.driver)


def upgrade_findings(settings: Settings, target: Target, state: HostState) -> Iterator[Finding]:
    lock = UpgradeLock.parse(state.files.get(paths.UPGRADE_LOCK))
    if lock and lock.id != settings.upgrade_id:
        yield refuse(
            "host-locked",
            f"An upgrade by {lock.who} holds this host.",
            "If it was stopped, run it again there. If it is dead for good, run "
            "`rocmfleet clear INV --lock`.",
        )
    now = deployed(state)
    for release, driver, *why in state.ledger.rows("failed") if target.stacks and now else ():
        moves_release = target.release_name == release != (now and now.release)
        moves_driver = (target.release_name, target.driver_name) == (release, driver) and (
            driver != (now and now.driver)
        )
        if moves_release or moves_driver:
            yield refuse(
                "release-failed",
                f"The upgrade to ROCm {release} with driver {driver} failed here: {' '.join(why)}",
                "Mend the cause, then run `rocmfleet clear INV --failure`.",
            )


def disturbs(target: Target, state: HostState, changes: Changes) -> bool:
    """Whether the change calls for a drain. Anything less is for a plain deploy."""
    now = deployed(state)
    moves = not now or (now.release, now.driver) != (target.release_name, target.driver_name)
    work = (changes.missing, changes.removes, changes.reboot_reasons, changes.replaced_workloads)
    return moves or any(work)


def obstacles(settings: Settings, state: HostState, changes: Changes) -> Iterator[Finding]:
    if not deployed(state):
        yield refuse(
            "not-deployed",
            "No deploy has finished on this host, so there is nothing to go back to.",
            "Deploy to it first, with the release that it has now.",
        )
    if changes.reboot_reasons and not settings.reboot:
        yield refuse(
            "reboot-not-allowed",
            f"This needs a reboot, since {'; '.join(changes.reboot_reasons)}.",
            "Set rocm_reboot: true for the host.",
        )
