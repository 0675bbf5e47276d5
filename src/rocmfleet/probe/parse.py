"""Turns the probe's sections into a HostState."""

import re
from collections import defaultdict

from packaging.utils import canonicalize_name

from rocmfleet import paths
from rocmfleet.ledger import Ledger
from rocmfleet.openpgp import valid_keys
from rocmfleet.probe import grub
from rocmfleet.probe.health import read_health
from rocmfleet.probe.sections import Sections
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


def parse(sections: Sections) -> HostState:
    files = sections.each("file")
    os_release = _pairs(files.get("/etc/os-release", ""), "=")
    kernel, machine = sections.text("uname").split()
    boot_id, *cmdline = sections.text("boot").split()
    images = re.findall(r"/vmlinuz-(\d\S*)", sections.text("images"))
    next_boot = grub.next_boot(sections.text("grub"), sections.text("grubenv"))
    modules = {name: _pairs(text, ":") for name, text in sections.each("module").items()}
    mokutil, nodes = sections.text("mokutil"), _compute_nodes(sections.text("kfd"))
    return HostState(
        os_id=os_release.get("ID", "unknown"),
        os_version=os_release.get("VERSION_ID", ""),
        codename=os_release.get("VERSION_CODENAME", ""),
        machine=machine,
        probed=True,
        health=read_health(sections),
        devices=_devices(sections),
        compute_nodes=tuple(map(_pci_id, nodes)) if sections.text("kfd") else None,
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
        kept_packages=frozenset(re.findall(r"/([^/_]+)_[^/]*\.deb$", sections.text("kept"), re.M)),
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
    nodes = {_pci_id(node): node for node in _compute_nodes(sections.text("kfd"))}
    details: dict[str, dict[str, str]] = defaultdict(dict)
    for address, name, value in re.findall(
        r"/devices/([^/]+)/(\S+?):(.*)", sections.text("details")
    ):
        details[address][name] = value.strip()
    return tuple(
        Device(
            address,
            pci_id,
            _target(nodes.get(pci_id, {})),
            firmware=_firmware(details[address]),
            iommu=details[address].get("iommu_group/type", ""),
            lacks_atomics=bool(
                re.search(rf"{re.escape(address)}: .*PCIE atomic", sections.text("atomics"))
            ),
            unique_id=nodes.get(pci_id, {}).get("unique_id", 0),
        )
        for address, pci_id, pci_class, *driver in sections.rows("pci")
        if pci_class.startswith(GPU_CLASSES) and not set(driver) & set(PASSTHROUGH_DRIVERS)
    )


def _firmware(details: dict[str, str]) -> dict[str, str]:
    """A part that the GPU does not have reads as 0."""
    parts = {
        match[1]: hex(int(value, 16))
        for name, value in details.items()
        if (match := re.fullmatch(r"fw_version/(\w+)_fw_version", name))
        and re.fullmatch(r"0x0*[1-9a-f][0-9a-f]*", value)
    }
    return parts | ({"vbios": details["vbios_version"]} if "vbios_version" in details else {})


def _compute_nodes(text: str) -> list[dict[str, int]]:
    nodes: dict[str, dict[str, int]] = defaultdict(dict)
    for node, name, value in re.findall(r"^(\S+):(\w+) (\d+)$", text, re.MULTILINE):
        nodes[node][name] = int(value)
    # The shell lists node 10 before node 2.
    in_order = sorted(nodes, key=lambda path: (len(path), path))
    return [nodes[path] for path in in_order if nodes[path].get("device_id")]


def _pci_id(node: dict[str, int]) -> str:
    return f"1002:{node['device_id']:04x}"


def _target(node: dict[str, int]) -> str | None:
    """KFD gives 90010 for gfx90a: the major number, then minor and stepping in two digits each."""
    number = node.get("gfx_target_version")
    return f"gfx{number // 10000}{number // 100 % 100:x}{number % 100:x}" if number else None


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
