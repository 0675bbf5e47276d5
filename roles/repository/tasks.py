"""Keys, sources and pins. The sources change only once they have supplied every package."""

import hashlib

from rocmfleet import paths
from rocmfleet.aptfiles import pins_text, sources_text
from rocmfleet.aptsources import DISABLED, amd_addresses
from rocmfleet.ops import Script, own_file, remove_file, role
from rocmfleet.plan import Plan
from rocmfleet.resolve import upgrades
from rocmfleet.resolve.installed import amd_packages
from rocmfleet.resolve.upkeep import (
    INSTALLER_LISTS,
    amd_entries,
    foreign_sources,
    source_files,
    stale_keys,
)
from rocmfleet.roles.packages.tasks import transaction

keep = Script(__package__, "keep.sh", deadline=6 * 3600, uses_apt=True)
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
    sources, pins, foreign = own_sources(plan), own_pins(plan), foreign_sources(target, state)
    new_installer = _needs_installer(plan)
    if (
        plan.changes.installs
        or plan.changes.unfinished
        or stale_keys(target, state)
        or new_installer
        or (sources and sources != state.files.get(paths.SOURCES))
    ):
        _download(plan, pins, new_installer)
    for path in sorted(foreign):
        name = f"Back up {path} and disable its AMD sources"
        digest = hashlib.sha256(state.files[path].encode("utf-8", "surrogateescape")).hexdigest()
        disable_sources.add(
            name, file=path, numbers=_words(foreign[path]), digest=digest, mark=DISABLED
        )
    # Ours is written first: two entries for one address with different keys would stop apt.
    own_file(plan, f"Add the sources for {target}", paths.SOURCES, sources)
    own_file(plan, f"Pin {target}", paths.PINS, pins)
    if target.installer and new_installer:
        url = target.installer.url
        install_installer.add(f"Install {url.rpartition('/')[2]}", url=url)
    for path in sorted(set(state.keyrings) - {key.keyring for key in target.keys}):
        if path.startswith(paths.KEYRINGS):
            remove_file(path)
    if not target.stacks:
        for path in sorted(path for path, text in source_files(state).items() if DISABLED in text):
            restore_sources.add(f"Restore the sources in {path}", file=path, mark=DISABLED)


@role("Downloads")
def downloads(plan: Plan) -> None:
    """Keep the present release for a rollback, and fetch the next. It changes no source."""
    state, now = plan.state, upgrades.deployed(plan.state)
    installed = amd_packages(state) if plan.changes.removes else []
    # After an upgrade that stopped halfway, what is kept is whole and what is installed is not.
    if upgrades.is_whole(state):
        entries = " ".join(state.files[path] for path in amd_entries(state, ours_too=True))
        ours = [word for word in state.files.get(paths.SOURCES, "").split() if "://" in word]
        keep.add(
            f"Keep ROCm {now} for a rollback",
            amds=[f"{package.name}={package.version}" for package in installed],
            all_amds=["amdgpu-install", *(package.name for package in amd_packages(state))],
            addresses=sorted({url.rstrip("/") for url in (*amd_addresses(entries), *ours)}),
            kept=paths.KEPT,
            upgrade_id=plan.settings.upgrade_id or "",
            deployed=paths.DEPLOYED,
            keyrings=paths.KEYRINGS,
            environments=paths.ENVIRONMENTS,
        )
    if plan.changes.installs:
        _download(plan, own_pins(plan), _needs_installer(plan))


def own_sources(plan: Plan) -> str | None:
    """What amdgpu-install's package does not add itself."""
    theirs = plan.target.installer.sources if plan.target.installer else ()
    return sources_text([source for source in plan.target.sources if source.url not in theirs])


def own_pins(plan: Plan) -> str | None:
    return pins_text(plan.target, mirrored=bool(plan.settings.mirror))


def _words(numbers: list[int]) -> str:
    return " ".join(map(str, numbers))


def _needs_installer(plan: Plan) -> bool:
    installer, state = plan.target.installer, plan.state
    return installer is not None and not (
        state.has("amdgpu-install")
        and state.ledger.value("installer") == installer.url
        and set(INSTALLER_LISTS) <= set(amd_entries(plan.state))
    )


def _download(plan: Plan, pins: str | None, new_installer: bool) -> None:
    target, installer, others = plan.target, plan.target.installer, amd_entries(plan.state)
    extra = [installer.proprietary] if installer and installer.proprietary else []
    stale = [key for key in target.keys if key.keyring in stale_keys(target, plan.state)]
    # With nothing to install, it is a key or a source that is to be tried afresh.
    from_kept = upgrades.returns_to_kept(target, plan.state) and (
        plan.changes.installs
        or upgrades.deployed(plan.state) != upgrades.kept(plan.state)
        or not stale
    )
    name = f"Download {target}" + (", and trust AMD's key" if stale else "")
    download.add(
        f"Take {target} from the packages that were kept" if from_kept else name,
        keys=[key.words for key in stale],
        kept=paths.KEPT if from_kept else "",
        addresses=[source.url for source in target.sources],
        destination="/opt" if target.prefix else "/usr",
        any_room=not plan.changes.must_have_room,
        sources=sources_text([*target.sources, *extra]) or "",
        pins=pins or "",
        other_files=list(others),
        other_lines=list(map(_words, others.values())),
        installer_url=installer.url if installer and new_installer else "",
        fingerprints=[fingerprint for key in target.keys for fingerprint in key.fingerprints],
        **transaction(plan),
    )
