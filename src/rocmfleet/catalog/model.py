"""The catalogue's schema. Every row names its source."""

from collections.abc import Iterable
from functools import cache
from re import Pattern
from typing import Annotated, Literal, TypeVar

from packaging.requirements import InvalidRequirement, Requirement
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from rocmfleet.versions import numbers, series

Route = Literal["rocm-dkms", "classic", "amdrocm", "distro"]
Status = Literal["supported", "works", "broken", "unknown"]
Feature = Literal["opencl", "libraries"]


def _text(pattern: str) -> StringConstraints:
    return StringConstraints(pattern=f"^(?:{pattern})$")


Number = Annotated[str, _text(r"\d+\.\d+(\.\d+)?")]
FullNumber = Annotated[str, _text(r"\d+\.\d+\.\d+")]
Url = Annotated[str, _text(r"https?://[\w.:/~%+{}-]+")]
Word = Annotated[str, _text(r"[a-z0-9][a-z0-9.+_-]*")]
PackageName = Annotated[str, _text(r"[a-z0-9][a-z0-9.+_{}-]*")]
Gfx = Annotated[str, _text(r"gfx[0-9a-f]{3,4}")]
PciId = Annotated[str, _text(r"1002:[0-9a-f]{4}")]
Fingerprint = Annotated[str, _text(r"[0-9A-F]{40}")]
Source = Annotated[str, StringConstraints(min_length=1)]


@cache
def _for_pip(text: str) -> str:
    try:
        Requirement(text)
    except InvalidRequirement:
        raise ValueError("this is no requirement; write it as for pip") from None
    return text


def _pinned(text: str) -> str:
    numbers(text.partition("==")[2])
    return text


PipRequirement = Annotated[str, AfterValidator(_for_pip)]
Pin = Annotated[str, _text(r"[\w-]+(\[[\w{}-]+\])?==\d[\w.+]*"), AfterValidator(_pinned)]


def for_system(pattern: str, codename: str, version: str) -> str:
    """An address or suite, for one Ubuntu release."""
    values = {"codename": codename, "version": version, "yymm": version.replace(".", "")}
    for name, value in values.items():
        pattern = pattern.replace(f"{{{name}}}", value)
    return pattern


class Row(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Span(Row):
    """Releases from `since` to `until`, both included; `until: 6.4` takes in every 6.4.x."""

    since: Number | None = None
    until: Number | None = None

    def covers(self, version: str) -> bool:
        own = numbers(version)
        if self.since and own < numbers(self.since):
            return False
        return not self.until or own[: len(numbers(self.until))] <= numbers(self.until)


SpanT = TypeVar("SpanT", bound=Span)


def first_covering(spans: Iterable[SpanT], version: str) -> SpanT | None:
    return next((span for span in spans if span.covers(version)), None)


class Key(Row):
    url: Url
    fingerprint: Fingerprint
    source: Source


class Release(Row):
    version: FullNumber
    route: Route
    preview: bool = False
    # Ubuntu codename -> the kernel series that AMD lists there; empty where they are unknown.
    ubuntu: dict[Word, tuple[Number, ...]] = {}
    ubuntu_complete: bool = True
    apt_url: Url | None = None
    apt_suite: PackageName = "{codename}"
    key: Word = "radeon"
    graphics_url: Url | None = None
    driver: Number | None = None
    driver_url: Url | None = None
    installer_url: Url | None = None
    installer_fault: str | None = None
    single_only: str | None = None
    caution: str | None = None
    evidence: Literal["sourced", "community", "derived"] = "sourced"
    source: Source

    @property
    def series(self) -> str:
        return series(self.version)

    @property
    def prefix(self) -> str:
        if self.route == "distro":
            return "/usr"
        amdrocm = self.route == "amdrocm"
        return f"/opt/rocm/core-{self.series}" if amdrocm else f"/opt/rocm-{self.version}"


class DriverWindow(Span):
    """The user-space releases that AMD tests with one driver series."""

    source: Source


class Gpu(Row):
    gfx: Gfx | None = None
    name: str
    aliases: tuple[str, ...] = ()
    integrated: bool = False
    evidence: Literal["sourced", "community", "derived", "unverified", "unknown"] = "sourced"
    source: Source


class Support(Span):
    status: Status
    why: str = ""
    override: FullNumber | None = None


class Variable(Span):
    name: Annotated[str, _text(r"[A-Z_]+")]
    value: Word
    needs: Feature


class GpuTarget(Row):
    support: tuple[Support, ...] = ()
    variables: tuple[Variable, ...] = ()
    preview_suffix: Word | None = None
    # A card that AMD has dropped: findings then say what it can still run.
    old: bool = False
    source: Source


class Packages(Span):
    route: Route
    names: tuple[PackageName, ...]


class UseCase(Row):
    about: str
    provides: tuple[Feature, ...] = ()
    packages: tuple[Packages, ...] = ()
    proprietary: bool = False
    needs_dkms: bool = False
    source: Source


class System(Row):
    """An operating system release, and the ROCm that it ships itself."""

    id: Literal["ubuntu", "debian"]
    version: str
    python: Number
    rocm: FullNumber | None = None
    usecases: dict[Word, tuple[PackageName, ...]] = {}
    source: Source


class Fault(Span):
    """A part of ROCm that lets a GPU target down."""

    part: Word
    gfx: tuple[Gfx, ...]
    needs: Feature | None = None
    effect: Literal["missing", "faulty"]
    why: str
    rebuild_helps: bool = False
    source: Source


class PlatformFault(Row):
    gfx: tuple[Gfx, ...]
    firmware: dict[Word, int] = {}
    kernel_before: Number | None = None
    why: str
    fix: str
    source: Source


class Build(Span):
    """How one library is built in a range of releases."""

    git: Url
    directory: str = "."
    targets_option: str
    cmake_minimum: Number = "3.5"
    target_names: dict[Gfx, str] = {}
    options: tuple[str, ...] = ()
    # Source files to delete first, by GPU target.
    delete: dict[Gfx, str] = {}


class Recipe(Row):
    title: str
    file: Word
    # GPU targets whose hosts get the installed library inspected, and rebuilt if need be, unasked.
    automatic_for: tuple[Gfx, ...] = ()
    kernels_folder: str | None = None
    packages: tuple[PackageName, ...]
    hours: int
    builds: tuple[Build, ...]
    source: Source


class SystemPackages(Span):
    names: tuple[Word, ...]


class Framework(Row):
    # Its distributions on ROCm, the main one first, and the names that stand for the CUDA build.
    names: tuple[Word, ...]
    cuda_names: tuple[Word, ...] = ()
    usecases: tuple[Word, ...] = ()
    system_packages: tuple[SystemPackages, ...] = ()
    source: Source


class Wheel(Row):
    framework: Word
    rocm: Number
    pins: Annotated[tuple[Pin, ...], Field(min_length=1)]
    python: tuple[Number, ...] = ()
    python_complete: bool = True
    index: Url | None = None
    links: Url | None = None
    # It carries ROCm's libraries, so it runs under any patch of its series.
    bundled: bool = False
    bounds: tuple[PipRequirement, ...] = ()
    source: Source

    @property
    def versions(self) -> dict[str, str]:
        """Distribution -> version, the main one first."""
        pairs = (pin.split("==") for pin in self.pins)
        return {name.partition("[")[0]: version for name, version in pairs}

    @property
    def version(self) -> str:
        return self.pins[0].split("==")[1]


class WheelFault(Span):
    framework: Word
    gfx: tuple[Gfx, ...]
    version: str | None = None
    why: str
    source: Source


class CudaPackage(Span):
    pattern: Pattern[str]
    not_for: tuple[Gfx, ...] = ()
    action: Literal["drop", "leave-out", "warn", "replace", "refuse"]
    by: PipRequirement | None = None
    bounds: tuple[PipRequirement, ...] = ()
    links: Url | None = None
    why: str
    source: Source


class RouteNeeds(Row):
    # From the OS, beside what AMD's packages depend on.
    support: tuple[Word, ...] = ()
    # Patterns for the names that the OS's packages share with AMD's.
    clashing: tuple[Annotated[str, _text(r"[a-z0-9][a-z0-9.+*-]*")], ...] = ()
    source: Source


class Tables(Row):
    routes: dict[Route, RouteNeeds]
    keys: dict[Word, Key]
    releases: dict[FullNumber, Release]
    driver_windows: dict[Number, DriverWindow]
    gpus: dict[PciId, Gpu]
    targets: dict[Gfx, GpuTarget]
    usecases: dict[Word, UseCase]
    systems: dict[Word, System]
    faults: dict[Word, Fault]
    platform_faults: dict[Word, PlatformFault]
    recipes: dict[Word, Recipe]
    frameworks: dict[Word, Framework]
    wheels: dict[Word, Wheel]
    wheel_faults: dict[Word, WheelFault]
    cuda_packages: dict[Word, CudaPackage]
