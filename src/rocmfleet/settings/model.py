"""Every rocm_* setting: its type, default and meaning."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
)

from rocmfleet.errors import suggestion
from rocmfleet.findings import CODES, FINAL_CODES
from rocmfleet.settings.drain import DrainCommands
from rocmfleet.settings.fields import (
    NUMBER,
    PROXY,
    Account,
    Fingerprint,
    Folder,
    GitAddress,
    Group,
    KernelArg,
    Mirror,
    Name,
    ReleaseNumber,
    Revision,
    SysctlKey,
    SysctlValue,
    as_version,
    certificates_in,
    commas,
    lowered,
    matching,
    pem_file,
    split_at,
    words,
)
from rocmfleet.settings.workloads import (
    Container,
    Environment,
    Frameworks,
    WorkloadName,
    framework_name,
)

PREFIX = "rocm_"
UPGRADE_ID = "rocmfleet_run"


class RebuildSource(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    git: GitAddress | None = None
    revision: Revision | None = None
    directory: Folder | None = None


class Settings(BaseModel):
    """Field names are the settings' without the rocm_ prefix."""

    model_config = ConfigDict(frozen=True, alias_generator=lambda name: PREFIX + name)

    release: Annotated[
        str, as_version, matching(f"auto|distro|{NUMBER}", "6.2.4, 6.2, distro or auto")
    ] = Field(
        "auto",
        description="`6.2.4`; `6.2`, its newest known patch; `distro`, the OS's own packages; or "
        "`auto`, which keeps what is installed, else takes the newest stable release that suits "
        "every GPU, the OS and the frameworks.",
    )
    extra_releases: Annotated[tuple[ReleaseNumber, ...], words] = Field(
        (), description="More releases side by side. `/opt/rocm` stays on `rocm_release`."
    )
    usecases: Annotated[tuple[Name, ...], words] = Field(
        ("rocm",), min_length=1, description="amdgpu-install's use cases, on every route."
    )
    method: Annotated[Literal["apt", "amdgpu-install"], lowered] = Field(
        "apt", description="`apt`, or `amdgpu-install` to run AMD's installer itself."
    )
    accept_eula: bool = Field(
        False, description="Accept AMD's licence for the `workstation` and `amf` use cases."
    )
    driver: Annotated[
        str, as_version, matching(f"auto|dkms|inbox|{NUMBER}", "auto, dkms, inbox, 5.4.3 or 30.30")
    ] = Field(
        "auto",
        description="`dkms`, `inbox` (the kernel's own), or a driver release such as `5.4.3` or "
        "`30.30`. `auto` keeps a working driver that suits the release, else takes DKMS; it takes "
        "the kernel's own on APUs, and on a kernel too new for AMD's driver.",
    )
    users: Annotated[tuple[Account, ...] | None, words] = Field(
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
    gpus: Annotated[tuple[str, ...], commas] = Field(
        (),
        description="GPUs to install for besides those detected, as on a host that has none: gfx "
        "names, PCI ids or product names.",
    )
    os: Annotated[str, BeforeValidator(str)] | None = Field(
        None,
        description="The host's OS, such as `24.04`. With `rocm_gpus`, it lets `rehearse --clean` "
        "work without contacting the host.",
    )
    rebuild: Annotated[tuple[Name, ...], words] = Field(
        ("auto",),
        description="`auto` rebuilds rocRAND where it lacks an old GPU's code. Naming `rocrand` or "
        "`rocblas` forces that rebuild as well. `[]` turns all rebuilds off.",
    )
    rebuild_sources: dict[Name, RebuildSource] = Field(
        {},
        description="For a library, the `git` address, `revision` and `directory` to build in "
        "place of AMD's.",
    )
    frameworks: Frameworks = Field(
        (),
        description="`torch`, `tensorflow` or `jax`, each with an optional version such as "
        "`torch==2.4.1`: shorthand for one environment each, of that name.",
    )
    environments: dict[WorkloadName, Environment] = Field(
        {}, description="Named venvs, each with an optional project. See frameworks.md."
    )
    containers: dict[WorkloadName, Container] = Field(
        {}, description="Named Docker images, each with a launcher. See frameworks.md."
    )
    refresh: bool = Field(
        False,
        description="Resolve the branches and image tags of environments and containers afresh. "
        "Meant for one run: `--data rocm_refresh=true`.",
    )
    hold_kernel: bool = Field(
        False, description="Hold the kernel's meta packages, so that updates bring no new kernel."
    )
    kernel_args: Annotated[tuple[KernelArg, ...], split_at(r"\s")] = Field(
        (), description="Arguments to add to the kernel's command line through GRUB."
    )
    sysctl: dict[SysctlKey, SysctlValue] = Field(
        {}, description="Kernel parameters to set now and at every boot."
    )
    miopen_cache: Annotated[str, matching(r"(/[\w.+-]+)+", "a folder such as /var/tmp")] | None = (
        Field(
            None,
            description="A local folder in which login shells give each user MIOpen's databases, "
            "for hosts that share `/home`.",
        )
    )
    proxy: (
        Annotated[str, matching(PROXY, "an address such as http://proxy.example.org:3128")] | None
    ) = Field(
        None,
        description="The proxy for the deploy's apt, pip, git and Docker. Percent-encode a "
        "password in it.",
    )
    no_proxy: Annotated[
        tuple[Annotated[str, matching(r"[\w.:/*-]+", "a host name")], ...], words
    ] = Field((), description="Hosts and domains to reach without the proxy.")
    ca_file: Annotated[str, AfterValidator(pem_file)] | None = Field(
        None, description="A PEM file on the controller, with a private CA for the hosts to trust."
    )
    mirror: Mirror | None = Field(
        None, description="The address of a tree made by `rocmfleet mirror`. See mirror.md."
    )
    drain: Literal["slurm"] | DrainCommands | None = Field(
        None,
        description="How an upgrade takes a host out of service: `slurm`, or commands of the "
        "site's own. See upgrades.md.",
    )
    lock_wait: int = Field(
        600,
        ge=0,
        le=1200,
        description="Seconds to wait for apt's lock, or for a step of an interrupted deploy: "
        "1200 at most.",
    )
    catalog: str | None = Field(
        None, description="A YAML file of the site's own catalogue rows. See catalog.md."
    )
    cache: str | None = Field(
        None,
        description="Where the controller keeps rebuilt libraries. Unset, it is "
        "`~/.cache/rocmfleet`.",
    )
    signing_keys: Annotated[tuple[Fingerprint, ...], commas] = Field(
        (), description="Fingerprints to trust in place of AMD's. Sandbox hosts get the stand-in's."
    )
    allow: Annotated[tuple[Name, ...], words] = Field(
        (), description="Finding codes whose refusal becomes a warning."
    )
    # No setting: an upgrade gives it to its own deploys, to pass its own lock.
    upgrade_id: str | None = Field(None, validation_alias=UPGRADE_ID, exclude=True)

    @property
    def ca_text(self) -> str | None:
        return certificates_in(self.ca_file) if self.ca_file else None

    @property
    def all_environments(self) -> dict[str, Environment]:
        short = {framework_name(text): Environment(frameworks=(text,)) for text in self.frameworks}
        return dict(sorted((short | self.environments).items()))

    @property
    def workloads(self) -> dict[str, Environment | Container]:
        return {**self.all_environments, **self.containers}

    @property
    def named_users(self) -> list[str]:
        return [*(self.users or ()), *(own.user for own in self.workloads.values() if own.user)]

    @field_validator("rebuild", mode="before")
    @classmethod
    def _off_means_none(cls, value: Any) -> Any:
        return () if value is False or value in ("none", "off", "no", "false") else value

    @field_validator("drain", mode="before")
    @classmethod
    def _slurm_or_commands(cls, value: Any) -> Any:
        """Apart, since the union's own error would name neither the key nor the fix."""
        if isinstance(value, dict):
            return DrainCommands.model_validate(value)
        if str(value).strip().lower() != "slurm":
            raise ValueError(f"{value!r} is not valid. Give slurm, or {{drain: ..., resume: ...}}")
        return "slurm"

    @field_validator("allow")
    @classmethod
    def _known_codes(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        for code in codes:
            if code in FINAL_CODES:
                raise ValueError(f"{code} cannot be overridden. Follow the fix in that finding")
            if code not in CODES:
                raise ValueError(f"{code} is no finding code.{suggestion(code, CODES)} Remove it")
        return codes


NAMES = tuple(PREFIX + name for name, field in Settings.model_fields.items() if not field.exclude)
