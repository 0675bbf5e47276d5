"""Which build of a framework suits a release, its GPUs and a Python."""

from dataclasses import dataclass, field

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from rocmfleet.catalog import Catalog
from rocmfleet.catalog.model import Release, Wheel
from rocmfleet.findings import Finding, refuse, warn
from rocmfleet.versions import numbers

# Distribution -> the versions that would do.
Wish = dict[str, SpecifierSet]


@dataclass(frozen=True)
class Platform:
    catalog: Catalog
    release: Release
    gfx: tuple[str, ...]
    python: str
    # What a container's image already has: distribution -> version.
    present: dict[str, str] = field(default_factory=dict)
    # The host's OS where there is one, so that only releases made for it are suggested.
    codename: str = ""
    # Off in a search of all releases, which reads no advice.
    suggests_releases: bool = True


def accepts(specifier: SpecifierSet, version: str) -> bool:
    """Loosely: AMD's 2.14.0.600 is its 2.14.0, and its 2.20.0.dev0+selfbuilt is its 2.20.0."""
    if not len(specifier):
        return True
    readings = (version, Version(version).base_version, ".".join(map(str, numbers(version)[:3])))
    return any(specifier.contains(reading, prereleases=True) for reading in readings)


def choose_wheel(platform: Platform, framework: str, wish: Wish) -> Wheel | None:
    fitting = [
        row
        for row in _for_release(platform.catalog, framework, platform.release)
        if _grants(row, wish) and _runs_python(row, platform.python) and not _fault(platform, row)
    ]
    return max(fitting, key=lambda row: _rank(row, platform.python), default=None)


def _rank(row: Wheel, python: str) -> tuple[object, ...]:
    # Per-device builds are gigabytes smaller; then the certain before the new, and the complete.
    return "{gfx}" in row.pins[0], python in row.python, len(row.pins), Version(row.version)


def _for_release(catalog: Catalog, framework: str, release: Release) -> list[Wheel]:
    return [
        row
        for row in catalog.wheels_by_series.get((framework, release.series), ())
        if row.bundled
        or (release.route != "distro" and row.rocm in (release.version, release.series))
    ]


def _grants(row: Wheel, wish: Wish) -> bool:
    versions = row.versions
    return all(name in versions and accepts(wish[name], versions[name]) for name in wish)


def _runs_python(row: Wheel, python: str) -> bool:
    if row.python_complete or python in row.python:
        return python in row.python
    # AMD's lists have gaps, but no build reaches back before, or far past, the Pythons seen.
    known = [numbers(version) for version in row.python]
    return not known or min(known) < numbers(python) < max(known)


def _fault(platform: Platform, row: Wheel | None, framework: str = "") -> str | None:
    for fault in platform.catalog.wheel_faults.values():
        if (
            fault.framework == (row.framework if row else framework)
            and set(fault.gfx) & set(platform.gfx)
            and fault.covers(platform.release.version)
            and (not fault.version or (row and fault.version == row.version))
        ):
            return fault.why
    return None


def pins_for(row: Wheel, gfx: tuple[str, ...]) -> list[str]:
    devices = ",".join(f"device-{target}" for target in gfx) or "device-all"
    return [pin.replace("device-{gfx}", devices) for pin in row.pins]


def doubts(platform: Platform, row: Wheel) -> list[Finding]:
    if platform.python in row.python:
        return []
    message = (
        f"{row.framework} {row.version} is not known to be built for Python {platform.python}."
    )
    return [warn("wheel-unlisted", message, "If pip finds no file, name another `python`.")]


def no_wheel(platform: Platform, framework: str, wish: Wish, asked_at: str) -> Finding:
    """Why nothing fits, and what would."""
    own = "give a wheel of your own, by url and sha256, under the environment's `wheels`"
    rows, release = _for_release(platform.catalog, framework, platform.release), platform.release
    granting = [row for row in rows if _grants(row, wish)]
    wanted = ", ".join(f"{name}{wish[name]}" for name in wish) or framework
    if why := _fault(platform, None, framework) or (
        granting and all(_fault(platform, r) for r in granting) and _fault(platform, granting[0])
    ):
        cause, ways = f"{why}.", []
    elif granting:
        pythons = sorted({version for row in granting for version in row.python}, key=numbers)
        cause = (
            f"ROCm {release.version} has {wanted} for Python {', '.join(pythons)}; "
            f"this is {platform.python}."
        )
        ways = ["name one of those as the environment's `python`"]
    else:
        cause = f"No build of {wanted} is known for ROCm {release.version}."
        offered = sorted({row.version.partition("+")[0] for row in rows}, key=Version)
        ways = [f"ask for {framework} {', '.join(offered)}"] if offered else []
    if platform.suggests_releases and (others := _other_releases(platform, framework, wish)):
        ways.append(f"set rocm_release to {' or '.join(others)}")
    fix = ", or ".join([*ways, own])
    return refuse("wheel-unavailable", f"{asked_at}: {cause}", f"{fix[0].upper()}{fix[1:]}.")


def _other_releases(platform: Platform, framework: str, wish: Wish) -> list[str]:
    catalog = platform.catalog
    found: dict[str, str] = {}
    for release in catalog.newest_first:
        runs = all(catalog.support(gfx, release.version).status != "broken" for gfx in platform.gfx)
        installs = release.apt_url and platform.codename in ("", *release.ubuntu)
        if runs and installs and release.series not in found:
            row = choose_wheel(
                Platform(catalog, release, platform.gfx, platform.python), framework, wish
            )
            if row and (platform.python in row.python or len(found) < 1):
                found[release.series] = release.version
        if len(found) == 3:
            break
    return list(found.values())
