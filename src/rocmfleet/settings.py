"""Every rocm_* setting: its type, default and meaning."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)

from rocmfleet.catalog import load_catalog
from rocmfleet.errors import InputError, suggestion
from rocmfleet.findings import CODES, FINAL_CODES
from rocmfleet.versions import series

PREFIX = "rocm_"


def _matching(pattern: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"{text!r} is not valid. Give {expected}")
        return text

    return AfterValidator(check)


def _split(separator: str) -> BeforeValidator:
    def split(value: Any) -> Any:
        if isinstance(value, str):
            return [part.strip() for part in re.split(separator, value) if part.strip()]
        return [value] if isinstance(value, int | float) else value

    return BeforeValidator(split)


def _version_text(value: Any) -> Any:
    """A float has lost its trailing zeros, so it passes only where one reading is known."""
    if isinstance(value, float):
        rows = load_catalog().releases.values()
        known = {row.series for row in rows} | {series(row.driver or "") for row in rows}
        readings = [text for text in (str(value), f"{value}0") if text in known]
        if len(readings) > 1:
            raise ValueError(
                f"the number {value} could be {' or '.join(readings)}. "
                f"""Give it as text: --data 'KEY="{value}"', or {value}.0"""
            )
        return readings[0] if readings else str(value)
    return re.sub(r"^(rocm[- ]?|v)(?=\d)", "", str(value).strip().lower())


def _stripped(change: Callable[[str], str]) -> BeforeValidator:
    return BeforeValidator(lambda value: change(value.strip()) if isinstance(value, str) else value)


_NUMBER = r"\d{1,3}\.\d{1,3}(\.\d{1,3})?"
_version, _lower, _commas = BeforeValidator(_version_text), _stripped(str.lower), _split(",")
_words = _split(r"[,\s]")
ReleaseNumber = Annotated[str, _version, _matching(_NUMBER, "a release such as 6.2.4 or 6.2")]
Name = Annotated[str, _lower, _matching(r"[a-z0-9][a-z0-9_-]*", "a plain name")]
Account = Annotated[str, _matching(r"\w[\w.@\\-]*\$?", "a user name")]
Group = Annotated[str, _matching(r"\w[\w.@\\ -]*", "a group name")]
KernelArg = Annotated[str, _matching(r"\w[\w.,:=/@+-]*", "an argument such as iommu=pt")]
SysctlKey = Annotated[str, _matching(r"\w+(\.[\w-]+)+", "a key such as kernel.numa_balancing")]
SysctlValue = Annotated[
    str,
    BeforeValidator(
        lambda value: " ".join(str(+value if isinstance(value, int) else value).split())
    ),
    _matching(r"[\w .,:/%|+-]+", "a number or a few plain words"),
]
Fingerprint = Annotated[
    str,
    _stripped(lambda text: text.replace(" ", "").upper()),
    _matching(r"[0-9A-F]{40}", "a fingerprint of 40 hexadecimal digits"),
]


class RebuildSource(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    git: (
        Annotated[str, _matching(r"(https?://|git://|file://|/)[\w.:/~%+-]+", "a git address")]
        | None
    ) = None
    revision: Annotated[str, _matching(r"\w[\w./+-]*", "a tag, branch or commit")] | None = None
    directory: Annotated[str, _matching(r"\.|\w[\w-]*(/\w[\w-]*)*", "a relative path")] | None = (
        None
    )


class Settings(BaseModel):
    """Field names are the settings' without the rocm_ prefix."""

    model_config = ConfigDict(frozen=True, alias_generator=lambda name: PREFIX + name)

    release: Annotated[
        str, _version, _matching(f"auto|distro|{_NUMBER}", "6.2.4, 6.2, distro or auto")
    ] = Field(
        "auto",
        description="`6.2.4`; `6.2`, its newest known patch; `distro`, the OS's own packages; or "
        "`auto`, which keeps what is installed, else takes the newest stable release that suits "
        "every GPU and the OS.",
    )
    extra_releases: Annotated[tuple[ReleaseNumber, ...], _words] = Field(
        (), description="More releases side by side. `/opt/rocm` stays on `rocm_release`."
    )
    usecases: Annotated[tuple[Name, ...], _words] = Field(
        ("rocm",), min_length=1, description="amdgpu-install's use cases, on every route."
    )
    method: Annotated[Literal["apt", "amdgpu-install"], _lower] = Field(
        "apt", description="`apt`, or `amdgpu-install` to run AMD's installer itself."
    )
    accept_eula: bool = Field(
        False, description="Accept AMD's licence for the `workstation` and `amf` use cases."
    )
    driver: Annotated[
        str, _version, _matching(f"auto|dkms|inbox|{_NUMBER}", "auto, dkms, inbox, 5.4.3 or 30.30")
    ] = Field(
        "auto",
        description="`dkms`, `inbox` (the kernel's own), or a driver release such as `5.4.3` or "
        "`30.30`. `auto` keeps a working driver that suits the release, else takes DKMS; it takes "
        "the kernel's own on APUs, and on a kernel too new for AMD's driver.",
    )
    users: Annotated[tuple[Account, ...] | None, _words] = Field(
        None,
        description="Users to add to `video` and `render`. Unset, it is the SSH user, unless "
        "`rocm_access_group` is set.",
    )
    access_group: Group | None = Field(
        None, description="A local or directory group whose members may open the GPU, by udev."
    )
    reboot: bool = Field(
        False, description="May the deploy reboot? If not, it reports that a reboot is due."
    )
    gpus: Annotated[tuple[str, ...], _commas] = Field(
        (),
        description="GPUs to install for besides those detected, as on a host that has none: gfx "
        "names, PCI ids or product names.",
    )
    rebuild: Annotated[tuple[Name, ...], _words] = Field(
        ("auto",),
        description="`auto` rebuilds rocRAND where it lacks an old GPU's code. Naming `rocrand` or "
        "`rocblas` forces that rebuild as well. `[]` turns all rebuilds off.",
    )
    rebuild_sources: dict[Name, RebuildSource] = Field(
        {},
        description="For a library, the `git` address, `revision` and `directory` to build in "
        "place of AMD's.",
    )
    hold_kernel: bool = Field(
        False, description="Hold the kernel's meta packages, so that updates bring no new kernel."
    )
    kernel_args: Annotated[tuple[KernelArg, ...], _split(r"\s")] = Field(
        (), description="Arguments to add to the kernel's command line through GRUB."
    )
    sysctl: dict[SysctlKey, SysctlValue] = Field(
        {}, description="Kernel parameters to set now and at every boot."
    )
    catalog: str | None = Field(
        None, description="A YAML file of the site's own catalogue rows. See catalog.md."
    )
    cache: str | None = Field(
        None,
        description="Where the controller keeps rebuilt libraries. Unset, it is "
        "`~/.cache/rocmfleet`.",
    )
    signing_keys: Annotated[tuple[Fingerprint, ...], _commas] = Field(
        (), description="Fingerprints to trust in place of AMD's. Sandbox hosts get the stand-in's."
    )
    allow: Annotated[tuple[Name, ...], _words] = Field(
        (), description="Finding codes whose refusal becomes a warning."
    )

    @field_validator("rebuild", mode="before")
    @classmethod
    def _off_means_none(cls, value: Any) -> Any:
        return () if value is False or value in ("none", "off", "no", "false") else value

    @field_validator("allow")
    @classmethod
    def _known_codes(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        for code in codes:
            if code in FINAL_CODES:
                raise ValueError(f"{code} cannot be overridden. Follow the fix in that finding")
            if code not in CODES:
                raise ValueError(f"{code} is no finding code.{suggestion(code, CODES)} Remove it")
        return codes


NAMES = tuple(PREFIX + name for name in Settings.model_fields)


def read_settings(data: Mapping[str, Any], place: Callable[[str], str] = str) -> Settings:
    """Check the rocm_* keys among a host's data. `place` words where a key was set."""
    own = {key: value for key, value in data.items() if key.lower().startswith(("rocm_", "rocm-"))}
    for key in own:
        if key not in NAMES:
            raise InputError(
                f"{place(key)}: unknown setting.{suggestion(key.lower(), NAMES)} "
                "docs/settings.md lists them all."
            )
    try:
        settings = Settings.model_validate({k: v for k, v in own.items() if v is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        key, *inner = (str(part) for part in problem["loc"] if isinstance(part, str))
        message = problem["msg"].removeprefix("Value error, ").replace("KEY", key)
        if problem["type"] != "value_error":
            message = f"{problem['input']!r} is not valid. {message.replace('tuple', 'list')}"
        raise InputError(": ".join([place(key), *inner[:2], f"{message}."])) from None
    _check_against_catalog(settings, place)
    return settings


def _check_against_catalog(settings: Settings, place: Callable[[str], str]) -> None:
    catalog = load_catalog(settings.catalog)
    for gpu in settings.gpus:
        try:
            catalog.find_gpu(gpu)
        except InputError as error:
            raise InputError(f"{place('rocm_gpus')}: {error}") from None
    named = {
        "rebuild": set(settings.rebuild) - {"auto"},
        "rebuild_sources": settings.rebuild_sources,
    }
    for key, libraries in named.items():
        for library in sorted(set(libraries) - set(catalog.recipes)):
            raise InputError(
                f"{place(PREFIX + key)}: there is no recipe for {library}. "
                f"Use {' or '.join(catalog.recipes)}."
            )
