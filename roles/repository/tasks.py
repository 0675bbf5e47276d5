"""Keys, sources and pins. The sources change only once they have supplied every package."""

import hashlib

from pyinfra.operations import files

from rocmfleet import paths
from rocmfleet.aptsources import DISABLED, Source, amd_lines
from rocmfleet.ops import Script, Templates, own_file, role
from rocmfleet.plan import Plan
from rocmfleet.roles.packages.tasks import transaction

INSTALLER_LISTS = ("/etc/apt/sources.list.d/amdgpu.list", "/etc/apt/sources.list.d/rocm.list")

templates = Templates(__package__)
trust_key = Script(__package__, "trust_key.sh", deadline=1800, uses_apt=True)
download = Script(__package__, "download.sh", deadline=6 * 3600, uses_apt=True)
disable_sources = Script(__package__, "disable_sources.sh")
restore_sources = Script(__package__, "restore_sources.sh")
install_installer = Script(__package__, "install_installer.sh", deadline=1800, uses_apt=True)


@role("Repository")
def repository(plan: Plan) -> None:
    """Point apt at exactly the releases and driver that the host should have.

    from rocmfleet.roles.repository import repository
    repository()
    """
    target, state = plan.target, plan.state
    for key in sorted(target.keys, key=lambda key: key.keyring):
        held = state.keyrings.get(key.keyring)
        if not held or not held <= set(key.fingerprints):
            name = f"Trust AMD's key from {key.url}"
            trust_key.add(name, url=key.url, fingerprints=key.fingerprints, keyring=key.keyring)
    sources, pins, foreign = own_sources(plan), own_pins(plan), foreign_sources(plan)
    new_installer = _needs_installer(plan)
    if (
        plan.changes.installs
        or new_installer
        or (sources and sources != state.files.get(paths.SOURCES))
    ):
        _download(plan, pins, new_installer)
    for path in sorted(foreign):
        name = f"Back up {path} and disable its AMD sources"
        digest = hashlib.sha256(state.files[path].encode("utf-8", "surrogateescape")).hexdigest()
        disable_sources.add(name, file=path, numbers=foreign[path], digest=digest, mark=DISABLED)
    # Ours is written first: two entries for one address with different keys would stop apt.
    own_file(plan, f"Add the sources for {target}", paths.SOURCES, sources)
    own_file(plan, f"Pin {target}", paths.PINS, pins)
    if target.installer and new_installer:
        url = target.installer.url
        install_installer.add(f"Install {url.rpartition('/')[2]}", url=url)
    for path in sorted(set(state.keyrings) - {key.keyring for key in target.keys}):
        files.file(name=f"Remove {path}", path=path, present=False)
    if not target.stacks:
        for path in sorted(path for path, text in _source_files(plan).items() if DISABLED in text):
            restore_sources.add(f"Restore the sources in {path}", file=path, mark=DISABLED)


def own_sources(plan: Plan) -> str | None:
    """What amdgpu-install's package does not add itself."""
    theirs = plan.target.installer.sources if plan.target.installer else ()
    return _list([source for source in plan.target.sources if source.url not in theirs])


def _list(sources: list[Source]) -> str | None:
    return templates.render("sources.list.j2", sources=sources) if sources else None


def own_pins(plan: Plan) -> str | None:
    target = plan.target
    hosts = sorted({source.host for source in target.sources})
    return templates.render("pins.j2", hosts=hosts, stacks=target.stacks) if hosts else None


def _source_files(plan: Plan) -> dict[str, str]:
    return {
        path: text
        for path, text in plan.state.files.items()
        if path.startswith("/etc/apt/sources.list") and path != paths.SOURCES
    }


def _amd_entries(plan: Plan) -> dict[str, str]:
    found = {path: amd_lines(path, text) for path, text in _source_files(plan).items()}
    return {path: " ".join(map(str, lines)) for path, lines in found.items() if lines}


def foreign_sources(plan: Plan) -> dict[str, str]:
    """Files that others wrote, with the lines in each that would compete with our sources."""
    if not plan.target.stacks:
        return {}
    installers = plan.target.installer and "amdgpu-install" in plan.state.packages
    return {
        path: lines
        for path, lines in _amd_entries(plan).items()
        if not (installers and path in INSTALLER_LISTS)
    }


def _needs_installer(plan: Plan) -> bool:
    installer, state = plan.target.installer, plan.state
    return installer is not None and not (
        state.has("amdgpu-install")
        and state.ledger.value("installer") == installer.url
        and set(INSTALLER_LISTS) <= set(_amd_entries(plan))
    )


def _download(plan: Plan, pins: str | None, new_installer: bool) -> None:
    target, installer, others = plan.target, plan.target.installer, _amd_entries(plan)
    extra = [installer.proprietary] if installer and installer.proprietary else []
    download.add(
        f"Download {target}",
        sources=_list([*target.sources, *extra]) or "",
        pins=pins or "",
        other_files=list(others),
        other_lines=list(others.values()),
        installer_url=installer.url if installer and new_installer else "",
        fingerprints=[fingerprint for key in target.keys for fingerprint in key.fingerprints],
        **transaction(plan),
    )
