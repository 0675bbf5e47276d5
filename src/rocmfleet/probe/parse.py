"""Turns the probe's sections into a HostState."""

import re
from collections import defaultdict

from packaging.utils import canonicalize_name

from rocmfleet import paths
from rocmfleet.ledger import Ledger
from rocmfleet.openpgp import valid_keys
from rocmfleet.probe import grub
from rocmfleet.probe.state import Device, HostState, Library, Module, Package
from rocmfleet.shell import printable
from rocmfleet.versions import newest_kernel

# VGA, 3D and other display controllers, and processing accelerators (MI300 and later).
GPU_CLASSES = ("0300", "0302", "0380", "1200")
# A card bound to one of these belongs to a virtual machine.
PASSTHROUGH_DRIVERS = ("vfio-pci", "pci-stub")
# These hold a render node for as long as there is a screen, which is not work on the GPU.
DISPLAY_SERVERS = (
    "mutter-x11-fram",
    "plasmashell",
    "sddm-greeter",
    "Xorg",
    "Xwayland",
    "gnome-shell",
    "kwin_wayland",
    "kwin_x11",
    "sway",
)


class Sections:
    def __init__(self, text: str, mark: str) -> None:
        self._found: dict[str, dict[str, str]] = defaultdict(dict)
        for part in text.split(f"\n{mark} ")[1:]:
            heading, _, body = part.partition("\n")
            name, _, argument = heading.partition(" ")
            self._found[name][argument] = body

    def __contains__(self, name: str) -> bool:
        return bool(self._found[name])

    def each(self, name: str) -> dict[str, str]:
        return self._found[name]

    def text(self, name: str) -> str:
        return self._found[name].get("", "").strip()

    def rows(self, name: str) -> list[list[str]]:
        return [line.split() for line in self.text(name).splitlines() if line.strip()]


def parse(sections: Sections) -> HostState:
    files = sections.each("file")
    os_release = _pairs(files.get("/etc/os-release", ""), "=")
    kernel, machine = sections.text("uname").split()
    boot_id, *cmdline = sections.text("boot").split()
    images = [path.split("vmlinuz-", 1)[1] for path in sections.text("images").split()]
    next_boot = grub.next_boot(sections.text("grub"), sections.text("grubenv"))
    modules = {name: _pairs(text, ":") for name, text in sections.each("module").items()}
    mokutil = sections.text("mokutil")
    return HostState(
        os_id=os_release.get("ID", "unknown"),
        os_version=os_release.get("VERSION_ID", ""),
        codename=os_release.get("VERSION_CODENAME", ""),
        machine=machine,
        probed=True,
        devices=_devices(sections),
        without_atomics=frozenset(re.findall(r"device (1002:\w{4})", sections.text("atomics"))),
        hypervisor=None
        if sections.text("hypervisor") in ("", "none")
        else sections.text("hypervisor"),
        gpu_processes=_gpu_processes(sections.rows("busy")),
        kernel=kernel,
        next_kernel=next_boot[0] if next_boot else newest_kernel(images or [kernel]),
        boot_id=boot_id,
        cmdline=tuple(cmdline),
        next_cmdline=next_boot[1] if next_boot else None,
        modules={name: _module(info) for name, info in modules.items() if "filename" in info},
        headers=frozenset(name for name, info in modules.items() if "headers" in info),
        loaded=_module(_pairs(sections.text("loaded"), ":")) if "loaded" in sections else None,
        blacklisted_in=_blacklists(sections.text("blacklists").splitlines(), cmdline),
        has_firmware="firmware" in sections,
        rejects_unsigned="SecureBoot enabled" in mokutil
        and not re.search("is already enrolled|validation is disabled", mokutil),
        sysctl={key: " ".join(text.split()) for key, text in sections.each("sysctl").items()},
        packages=_packages(sections),
        files=files,
        keyrings={path: valid_keys(text) for path, text in sections.each("keyring").items()},
        links={row[0]: row[1] for row in sections.rows("links")},
        loader_prefixes=frozenset(path.rstrip("/") for path in sections.text("loader").split()),
        libraries={
            (prefix, name): Library(path, int(size), frozenset(targets))
            for prefix, name, path, size, *targets in sections.rows("libraries")
        },
        diverted=frozenset(
            path.removeprefix("/opt/rocmfleet") for path in sections.text("diversions").split()
        ),
        ledger=Ledger.parse(files.get(paths.LEDGER, "")),
        pythons={
            path: found[1]
            for path, text in sections.each("python").items()
            if (found := re.match(r"Python (3\.\d+)", text))
        },
        distributions={name: _distributions(text) for name, text in sections.each("venv").items()},
        commits={name: text.strip() for name, text in sections.each("commit").items()},
        images={name: text.strip() for name, text in sections.each("image").items()},
        has_docker="docker" in sections,
        active_services=frozenset(sections.each("service")),
        login=sections.text("login"),
        user_groups={user: frozenset(text.split()) for user, text in sections.each("user").items()},
        group_ids={
            line.split(":")[0]: int(line.split(":")[2])
            for line in sections.text("groups").splitlines()
        },
    )


def _pairs(text: str, separator: str) -> dict[str, str]:
    pairs = (line.partition(separator) for line in text.splitlines())
    return {key.strip(): value.strip().strip("\"'") for key, found, value in pairs if found}


def _module(info: dict[str, str]) -> Module:
    return Module(info.get("version", ""), info.get("srcversion", ""), info.get("filename", ""))


def _devices(sections: Sections) -> tuple[Device, ...]:
    reported = _reported_targets(sections.text("kfd"))
    return tuple(
        Device(address, pci_id, reported.get(pci_id))
        for address, pci_id, pci_class, *driver in sections.rows("pci")
        if pci_class.startswith(GPU_CLASSES) and not set(driver) & set(PASSTHROUGH_DRIVERS)
    )


def _reported_targets(text: str) -> dict[str, str]:
    """KFD gives 90010 for gfx90a: the major number, then minor and stepping in two digits each."""
    nodes: dict[str, dict[str, int]] = defaultdict(dict)
    for node, name, value in re.findall(r"^(\S+):(\w+) (\d+)$", text, re.MULTILINE):
        nodes[node][name] = int(value)
    return {
        f"1002:{node['device_id']:04x}": f"gfx{n // 10000}{n // 100 % 100:x}{n % 100:x}"
        for node in nodes.values()
        if (n := node.get("gfx_target_version")) and "device_id" in node
    }


def _gpu_processes(rows: list[list[str]]) -> tuple[str, ...]:
    holders = ((row[0], row[1], printable(" ".join(row[2:]))) for row in rows if len(row) > 1)
    return tuple(
        dict.fromkeys(
            f"{name} (pid {pid})"
            for pid, device, name in holders
            if device == "/dev/kfd" or name not in DISPLAY_SERVERS
        )
    )


def _blacklists(files: list[str], cmdline: list[str]) -> tuple[str, ...]:
    at_boot = any(re.fullmatch(r"\w+[._]blacklist=(.*,)?amdgpu(,.*)?", word) for word in cmdline)
    return (*files, *(["the kernel's command line"] if at_boot else []))


def _packages(sections: Sections) -> dict[str, Package]:
    trees = dict(re.findall(r"/info/([^:/]+?)(?::\w+)?\.list:(\S+)", sections.text("trees")))
    rows = (line.split("|") for line in sections.text("packages").splitlines())
    return {
        name: Package(name, version, status[1] in "itW", status[0] == "h", trees.get(name))
        for status, name, version in rows
        # Not installed, or only its configuration files left.
        if status[1] not in "nc"
    }


def _distributions(listing: str) -> dict[str, str]:
    found = re.findall(r"/([^/-]+)-(\d[^/-]*)\.dist-info$", listing, re.MULTILINE)
    return {canonicalize_name(name): version for name, version in found}
