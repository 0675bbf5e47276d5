"""A host as the probe found it."""

from dataclasses import dataclass, field

from rocmfleet.ledger import Ledger
from rocmfleet.probe.health import Health


@dataclass(frozen=True)
class Device:
    address: str
    pci_id: str
    # What the loaded driver says the target is.
    reported_gfx: str | None = None
    firmware: dict[str, str] = field(default_factory=dict)
    iommu: str = ""
    lacks_atomics: bool = False
    unique_id: int = 0


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    configured: bool = True
    held: bool = False
    # The folder under /opt that its files are in, if it is one of AMD's.
    tree: str | None = None


@dataclass(frozen=True)
class Module:
    version: str = ""
    srcversion: str = ""
    path: str = field(default="", compare=False)

    @property
    def from_dkms(self) -> bool:
        return "/updates/" in self.path


@dataclass(frozen=True)
class Library:
    path: str
    size: int
    targets: frozenset[str]


@dataclass(frozen=True)
class HostState:
    os_id: str
    os_version: str
    codename: str
    machine: str = "x86_64"
    # False for the host that `explain` imagines, of which nothing else is known.
    probed: bool = False
    devices: tuple[Device, ...] = ()
    # The PCI ids that the loaded driver computes on. None with no driver.
    compute_nodes: tuple[str, ...] | None = None
    health: Health = field(default_factory=Health)
    without_atomics: frozenset[str] = frozenset()
    hypervisor: str | None = None
    gpu_processes: tuple[str, ...] = ()

    kernel: str | None = None
    next_kernel: str | None = None
    boot_id: str = ""
    cmdline: tuple[str, ...] = ()
    # None without GRUB.
    next_cmdline: tuple[str, ...] | None = None
    modules: dict[str, Module] = field(default_factory=dict)
    headers: frozenset[str] = frozenset()
    loaded: Module | None = None
    blacklisted_in: tuple[str, ...] = ()
    has_firmware: bool = True
    rejects_unsigned: bool = False
    sysctl: dict[str, str] = field(default_factory=dict)

    packages: dict[str, Package] = field(default_factory=dict)
    kept_packages: frozenset[str] = frozenset()
    files: dict[str, str] = field(default_factory=dict)
    # Keyring file -> its fingerprints that have not expired.
    keyrings: dict[str, frozenset[str]] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    loader_prefixes: frozenset[str] = frozenset()
    # (prefix, file name) -> the installed library.
    libraries: dict[tuple[str, str], Library] = field(default_factory=dict)
    diverted: frozenset[str] = frozenset()
    ledger: Ledger = field(default_factory=Ledger)

    # Interpreter -> its version, such as 3.11.
    pythons: dict[str, str] = field(default_factory=dict)
    # By environment or container name.
    distributions: dict[str, dict[str, str]] = field(default_factory=dict)
    commits: dict[str, str] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    has_docker: bool = False
    active_services: frozenset[str] = frozenset()

    login: str = ""
    user_groups: dict[str, frozenset[str]] = field(default_factory=dict)
    group_ids: dict[str, int] = field(default_factory=dict)

    @property
    def kernels(self) -> tuple[str, ...]:
        """The running kernel and the one that boots next."""
        return tuple(dict.fromkeys(name for name in (self.kernel, self.next_kernel) if name))

    def has(self, package: str) -> bool:
        return package in self.packages and self.packages[package].configured

    def has_dkms_module(self, kernel: str | None) -> bool:
        return kernel in self.modules and self.modules[kernel].from_dkms
