"""The systems, kernels and hardware that the sandbox can play."""

from pathlib import Path
from typing import NamedTuple

WORLD = Path("/sandbox/world")
FILES = Path(__file__).with_name("files")
USER = "ops"
STAND_IN_ADDRESS = "127.0.0.2"
# In place of the public Python index and Docker's own registry.
PYTHON_INDEX, REGISTRY = "python.sandbox.test", "images.sandbox.test"
MANIFEST = "application/vnd.docker.distribution.manifest.v2+json"
PIP_CONF = f"""[global]
index-url = https://{PYTHON_INDEX}/simple
cert = /etc/ssl/certs/ca-certificates.crt
"""
SERVERS = (
    PYTHON_INDEX,
    REGISTRY,
    "download.pytorch.org",
    "rocm.frameworks.amd.com",
    "repo.radeon.com",
    "repo.amd.com",
    "stable.repo.amd.com",
    "archive.ubuntu.com",
    "github.com",
)


class System(NamedTuple):
    suite: str
    codename: str
    kernel: str


SYSTEMS = {
    "20.04": System("bullseye", "focal", "5.4.0-97-generic"),
    "22.04": System("bookworm", "jammy", "5.15.0-91-generic"),
    "24.04": System("bookworm", "noble", "6.8.0-41-generic"),
    "26.04": System("trixie", "resolute", "7.0.0-14-generic"),
    "debian-12": System("bookworm", "bookworm", "6.1.0-18-amd64"),
    "debian-13": System("trixie", "trixie", "6.12.38+deb13-amd64"),
}
UBUNTU_VERSIONS = {row.codename: name for name, row in SYSTEMS.items() if name[0].isdigit()}
KERNELS = [
    *(row.kernel for row in SYSTEMS.values()),
    *("5.15.0-117-generic", "6.8.0-44-generic", "6.14.0-27-generic"),
]


class Chip(NamedTuple):
    pci_class: str
    # As the kernel's gfx_target_version.
    target: int
    # The bridges and audio functions that come with the card.
    companions: tuple[tuple[str, str], ...] = ()


CHIPS = {
    "67df": Chip("030000", 80003, (("aaf0", "040300"),)),
    "6860": Chip("038000", 90000),
    "66a1": Chip("038000", 90006),
    "738c": Chip("038000", 90008),
    "740f": Chip("038000", 90010),
    "74a1": Chip("120000", 90402),
    "73bf": Chip("030000", 100300, (("1479", "060400"), ("ab28", "040300"))),
    "73df": Chip("030000", 100301, (("1479", "060400"), ("ab28", "040300"))),
    "164e": Chip("030000", 100306),
    "744c": Chip("030000", 110000),
    "1586": Chip("038000", 110501),
    "7550": Chip("030000", 120001),
}
OTHER_CHIP = Chip("030000", 0)
