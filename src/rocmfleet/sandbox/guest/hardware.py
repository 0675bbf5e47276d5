"""What the firmware, GRUB and the kernel would do at boot, laid over /sys, /proc and /dev."""

import os
import re
import shlex
import shutil
import stat
import subprocess
import uuid
from fnmatch import fnmatch
from pathlib import Path

from .facts import CHIPS, OTHER_CHIP

PRIVATE = Path("/dev/.sandbox")
SYSCTLS = ("kernel", "vm")


def power_on(gpus: list[str]) -> None:
    linux = re.findall(r"^\s*linux\s+(.*)", Path("/boot/grub/grub.cfg").read_text(), re.MULTILINE)[
        0
    ]
    kernel = linux.split()[0].partition("vmlinuz-")[2]
    for folder in ("/sys/bus", "/sys/class", "/sys/module"):
        _mount("-t", "tmpfs", "-o", "mode=755", "sandbox", folder)
    # Docker looks for its bridge there.
    Path("/sys/class/net").symlink_to("../devices/virtual/net")
    # A privileged container starts with the machine's own.
    shutil.rmtree("/dev/dri", ignore_errors=True)
    Path("/dev/kfd").unlink(missing_ok=True)
    _proc(kernel, f"BOOT_IMAGE={linux}")
    devices = [gpu.partition(":")[2] for gpu in gpus]
    _pci(devices)
    # The initramfs holds the module and the blacklists as they were when it was made.
    initramfs = Path(f"/boot/initrd.img-{kernel}").read_text()
    module = dict(re.findall(r"^(\w+): +(.*)", initramfs, re.MULTILINE))
    blacklisted = _blacklists_amdgpu(initramfs) or "blacklist=amdgpu" in linux
    if not module or blacklisted:
        # The root file system then has its turn.
        found = subprocess.run(["modinfo", "-k", kernel, "amdgpu"], capture_output=True, text=True)
        module = dict(re.findall(r"^(\w+): +(.*)", found.stdout, re.MULTILINE))
        rules = "".join(path.read_text() for path in Path("/etc/modprobe.d").glob("*.conf"))
        blacklisted = _blacklists_amdgpu(rules) or "blacklist=amdgpu" in linux
    firmware = any(Path(f"/lib/firmware/{at}amdgpu").is_dir() for at in ("", "updates/"))
    if devices and module and firmware and not blacklisted:
        _load_driver(module, devices)


def power_on_bare() -> None:
    """No GPU is made up, and the machine's own are hidden. A reboot still gives a new boot id."""
    for folder in ("/sys/bus", "/sys/class", "/sys/module"):
        _mount("-t", "tmpfs", "-o", "mode=755", "sandbox", folder)
    _write(PRIVATE / "boot_id", uuid.uuid4())
    _mount("--bind", str(PRIVATE / "boot_id"), "/proc/sys/kernel/random/boot_id")


def _blacklists_amdgpu(text: str) -> bool:
    return bool(re.search(r"^blacklist amdgpu$", text, re.MULTILINE))


def _mount(*arguments: str) -> None:
    subprocess.run(["mount", *arguments], check=True)


def _write(path: Path, text: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n")


def _proc(kernel: str, cmdline: str) -> None:
    """Plain files stand in for these, so that nothing set here reaches the machine's own kernel."""
    for name in (
        "hostname",
        "pid_max",
        "threads-max",
        "cap_last_cap",
        "ngroups_max",
        "overflowuid",
        "overflowgid",
    ):
        _write(PRIVATE / "kernel" / name, Path("/proc/sys/kernel", name).read_text().strip())
    made_up = {
        "kernel/osrelease": kernel,
        "kernel/random/boot_id": uuid.uuid4(),
        "kernel/random/uuid": uuid.uuid4(),
        "kernel/numa_balancing": 1,
        "vm/max_map_count": 65530,
        "vm/swappiness": 60,
        "cmdline": cmdline,
    }
    for name, value in made_up.items():
        _write(PRIVATE / name, value)
    for file in sorted(Path("/etc/sysctl.d").glob("*.conf")):
        for key, value in re.findall(r"^([\w.]+) *= *(.*)", file.read_text(), re.MULTILINE):
            if key.replace(".", "/") in made_up:
                _write(PRIVATE / key.replace(".", "/"), value)
    for folder in SYSCTLS:
        _mount("--bind", str(PRIVATE / folder), f"/proc/sys/{folder}")
    _mount("--bind", str(PRIVATE / "cmdline"), "/proc/cmdline")


def _pci(devices: list[str]) -> None:
    Path("/sys/bus/pci/devices").mkdir(parents=True)
    for bus, device in enumerate(devices, start=1):
        chip = CHIPS.get(device, OTHER_CHIP)
        for function, (number, kind) in enumerate([(device, chip.pci_class), *chip.companions]):
            folder = Path(f"/sys/bus/pci/devices/0000:{bus:02x}:00.{function}")
            for name, value in (("vendor", "1002"), ("device", number), ("class", kind)):
                _write(folder / name, f"0x{value}")


def _load_driver(module: dict[str, str], devices: list[str]) -> None:
    for name in {"version", "srcversion"} & set(module):
        _write(Path("/sys/module/amdgpu", name), module[name])
    nodes = Path("/sys/class/kfd/kfd/topology/nodes")
    _write(nodes / "0/properties", "simd_count 0\ngfx_target_version 0\ndevice_id 0")
    for index, device in enumerate(devices):
        target = CHIPS.get(device, OTHER_CHIP).target
        _write(
            nodes / f"{index + 1}/properties",
            f"gfx_target_version {target}\ndevice_id {int(device, 16)}",
        )
        _device(Path(f"/dev/dri/renderD{128 + index}"))
    _device(Path("/dev/kfd"))


def _device(path: Path) -> None:
    """A null device or a plain file, with the real one's owner and mode after udev's rules."""
    path.parent.mkdir(exist_ok=True)
    try:
        os.mknod(path, stat.S_IFCHR, os.stat("/dev/null").st_rdev)
    except PermissionError:
        path.touch()
    path.chmod(0o660)
    shutil.chown(path, "root", "render")
    for rules in sorted(Path("/etc/udev/rules.d").glob("*.rules")):
        for pattern, program in re.findall(
            r'^[^#\n]*KERNEL=="(.*?)".*RUN\+="(.*?)"', rules.read_text(), re.M
        ):
            if fnmatch(path.name, pattern):
                subprocess.run(shlex.split(program.replace("$devnode", str(path))), check=False)
