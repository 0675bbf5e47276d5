"""What others left on a host: what a deploy will mend, and what it leaves to the admin."""

import fnmatch
import re
from collections.abc import Iterator

from rocmfleet import paths
from rocmfleet.aptsources import amd_lines
from rocmfleet.catalog import Catalog
from rocmfleet.findings import Finding, refuse, warn
from rocmfleet.probe import HostState
from rocmfleet.probe.health import assignments
from rocmfleet.resolve.environment import OVERRIDE, without_our_block
from rocmfleet.resolve.installed import DRIVER_PACKAGES, installed_releases, mixed_releases
from rocmfleet.resolve.target import Changes, Target
from rocmfleet.settings import Settings

MENDS = "A deploy mends this."
INSTALLER_LISTS = ("/etc/apt/sources.list.d/amdgpu.list", "/etc/apt/sources.list.d/rocm.list")
SMI_PACKAGES = ("rocm-smi", "librocm-smi", "amdrocm")


def upkeep_findings(
    settings: Settings, target: Target, state: HostState, changes: Changes, catalog: Catalog
) -> Iterator[Finding]:
    yield from _locks(settings, state)
    if target.stacks:
        yield from _sources(target, state, catalog)
        yield from _keys(target, state)
        yield from _leftovers_of_a_hand_install(target, state)
        yield from _packages(state, changes)
        yield from _driver(target, state)
        yield from _variables(target, state)
        yield from _shared_use(settings, state, changes)


def _locks(settings: Settings, state: HostState) -> Iterator[Finding]:
    health = state.health
    if health.deployer:
        yield refuse(
            "host-locked",
            f"A deploy by {health.deployer} is changing this host.",
            f"Run again when it ends. A dead one lets go within {paths.LEASE} s.",
        )
    elif health.step_running:
        message = "A step of an interrupted deploy is still running."
        yield refuse("host-locked", message, "Run again when it ends, or raise rocm_lock_wait.")
    elif health.apt_holder:
        fix = f"A deploy waits up to {settings.lock_wait} s for it."
        yield warn("dpkg-locked", f"{health.apt_holder} holds apt's lock.", fix)


def source_files(state: HostState, ours_too: bool = False) -> dict[str, str]:
    return {
        path: text
        for path, text in state.files.items()
        if path.startswith("/etc/apt/sources.list") and (ours_too or path != paths.SOURCES)
    }


def amd_entries(state: HostState, ours_too: bool = False) -> dict[str, list[int]]:
    found = {path: amd_lines(path, text) for path, text in source_files(state, ours_too).items()}
    return {path: lines for path, lines in found.items() if lines}


def foreign_sources(target: Target, state: HostState) -> dict[str, list[int]]:
    """Files that others wrote, with the lines in each that would compete with our sources."""
    installers = target.installer and "amdgpu-install" in state.packages
    return {
        path: lines
        for path, lines in amd_entries(state).items()
        if target.stacks and not (installers and path in INSTALLER_LISTS)
    }


def stale_keys(target: Target, state: HostState) -> list[str]:
    return [
        key.keyring
        for key in target.keys
        if not (held := state.keyrings.get(key.keyring))
        or not held <= set(key.fingerprints)
        or key.keyring in state.health.weak_keyrings
    ]


def _sources(target: Target, state: HostState, catalog: Catalog) -> Iterator[Finding]:
    fix = "A deploy backs the file up and comments the entry out."
    for path, numbers in foreign_sources(target, state).items():
        lines = state.files[path].split("\n")
        entry = " ".join(lines[number - 1] for number in numbers)
        # Up to ROCm 4.1, xenial serves every Ubuntu.
        suites = set(entry.split()) & set(catalog.systems) - {"xenial"}
        if re.search(r"/(latest|debian)\b", entry):
            yield warn("source-floating", f"{path} follows whatever AMD releases next.", fix)
        elif suites - {state.codename} and state.os_id == "ubuntu":
            yield warn("source-other-os", f"{path} is for another Ubuntu than this one.", fix)
        else:
            yield warn("source-foreign", f"{path} has an AMD source that competes with ours.", fix)


def _keys(target: Target, state: HostState) -> Iterator[Finding]:
    for keyring, valid in state.keyrings.items():
        ours = keyring.startswith(paths.KEYRINGS)
        if not (keyring in stale_keys(target, state) if ours else amd_entries(state)):
            continue
        fix = "A deploy fetches the key afresh."
        if target.installer and not ours:
            fix = "Take a later release's amdgpu-install, or set rocm_method to apt."
        if keyring in state.health.weak_keyrings:
            yield warn("key-sha1", f"{keyring} is bound with SHA-1, which this apt refuses.", fix)
        elif not valid:
            yield warn("key-expired", f"{keyring} has expired.", fix)


def _leftovers_of_a_hand_install(target: Target, state: HostState) -> Iterator[Finding]:
    from_amd = {own.name for packages in installed_releases(state).values() for own in packages}
    if target.stacks[0].clashing and paths.PINS not in state.files:
        patterns = target.stacks[0].clashing
        names = {name for pattern in patterns for name in fnmatch.filter(state.packages, pattern)}
        if clashing := sorted(names - from_amd - set(DRIVER_PACKAGES)):
            message = f"The OS's own {', '.join(clashing[:5])} would keep AMD's from installing."
            yield warn("package-clash", message, "A deploy pins AMD's above them.")
    if any(name.startswith("amdrocm") for name in from_amd) and "/opt/rocm/bin" not in state.links:
        message = "amdrocm packages are installed, and /opt/rocm/bin leads to none of them."
        yield warn("links-missing", message, MENDS)


def _packages(state: HostState, changes: Changes) -> Iterator[Finding]:
    if changes.unfinished:
        message = f"dpkg has not finished with {', '.join(changes.unfinished[:5])}."
        yield warn("dpkg-unfinished", message, "A deploy tries once to finish that.")
    if mixed := mixed_releases(state):
        message = f"Packages of ROCm {' and '.join(mixed)} are mixed, as after an apt upgrade."
        yield warn("releases-mixed", message, "A deploy removes them and installs one release.")
    for name in (name for name in changes.support if name.startswith("libstdc++")):
        yield warn("cxx-headers-missing", f"hipcc takes the newest GCC, which lacks {name}.", MENDS)
    leaving = [package.name for package in changes.obsolete if package.held]
    if leaving:
        message = f"{', '.join(leaving[:5])} is held, and would have to go."
        yield refuse("package-held", message, "Lift the hold with `apt-mark unhold`, if it may.")


def _driver(target: Target, state: HostState) -> Iterator[Finding]:
    health = state.health
    for tree in health.dead_dkms_trees:
        message = f"{tree} has no source behind it, which stops DKMS."
        yield warn("dkms-dead-tree", message, "A deploy moves it to /var/backups/rocmfleet.")
    for kernel in (kernel for kernel in state.kernels if kernel in health.stale_initrds):
        yield warn("initramfs-stale", f"The initramfs of {kernel} predates its module.", MENDS)
    if state.has_dkms_module(state.kernel) and not state.has_dkms_module(state.next_kernel):
        message = f"The next kernel, {state.next_kernel}, has no DKMS amdgpu module."
        yield warn("next-kernel-no-module", message, "Deploy before you reboot.")
    if health.unknown_symbols and not state.loaded:
        message = "amdgpu did not load, for want of symbols from other modules."
        yield warn("modules-missing", message, "A deploy installs linux-modules-extra.")
    if target.driver and state.has("libpam-tmpdir"):
        yield warn(
            "tmpdir-set",
            "libpam-tmpdir sets TMPDIR, under which AMD's driver fails to build.",
            "A deploy unsets it. For kernel updates by hand, use `env -u TMPDIR apt ...`.",
        )


def _variables(target: Target, state: HostState) -> Iterator[Finding]:
    theirs = without_our_block(state.files.get(paths.ENVIRONMENT, "")).splitlines()
    shared = assignments("\n".join(f"{paths.ENVIRONMENT}:{line}" for line in theirs))
    found = [row for row in (*shared, *state.health.variables) if row[0] != paths.PROFILE]
    for file, name, value in found:
        if name == OVERRIDE and value != target.variables.get(OVERRIDE):
            message = f"{file} sets {name}={value}, for every GPU, and that is not what they need."
            yield warn("override-stale", message, "Remove the line.")
    narrowing = [row for row in found if row[1].endswith("_VISIBLE_DEVICES")]
    if narrowing and (state.has("slurmd") or len({name for _, name, _ in narrowing}) > 1):
        where = ", ".join(f"{name} in {file}" for file, name, _ in narrowing)
        yield warn(
            "visibility-set",
            f"GPUs are hidden for every job: {where}. Each variable counts what another has left.",
            "Remove the lines, and let the scheduler or the job choose.",
        )


def _shared_use(settings: Settings, state: HostState, changes: Changes) -> Iterator[Finding]:
    leaving = {*(package.name for package in changes.obsolete), *changes.unwanted}
    if state.health.slurm_uses_smi and any(name.startswith(SMI_PACKAGES) for name in leaving):
        yield warn(
            "slurm-needs-smi",
            "slurmd finds its GPUs through ROCm's SMI library, which this run replaces or removes.",
            "Drain the node first, and restart slurmd afterwards.",
        )
    home = state.health.disks.get("/home")
    uses_miopen = any(name.startswith("miopen") for name in state.packages) or settings.workloads
    if home and home.shared and uses_miopen and not settings.miopen_cache:
        yield warn(
            "miopen-cache-shared",
            "MIOpen keeps its databases under /home, which hosts share, and writers corrupt them.",
            "Set rocm_miopen_cache to a local folder, such as /var/tmp.",
        )
