"""What a Debian lacks of Ubuntu's archive: kernels, and ROCm names that collide."""

from .binaries import inbox_module, text
from .debs import Deb, Key, publish
from .facts import KERNELS, UBUNTU_VERSIONS, WORLD

COLLIDING = {
    "jammy": {"rocminfo": "5.0.0-1", "rocm-cmake": "5.0.0-1", "rocm-device-libs": "5.0.0-1"},
    "noble": {"rocminfo": "5.7.1-3build1", "hipcc": "5.7.1-3", "rocm-cmake": "6.0.0-1"},
}


def publish_ubuntu(key: Key) -> None:
    shared = [*_boot(), *(deb for kernel in KERNELS for deb in _kernel(kernel))]
    for codename in UBUNTU_VERSIONS:
        own = [Deb(name, version) for name, version in COLLIDING.get(codename, {}).items()]
        publish(
            WORLD / "www/archive.ubuntu.com/ubuntu", codename, {"main": shared + own}, key, "Ubuntu"
        )


def _boot() -> list[Deb]:
    tools = {f"/usr/sbin/{name}": text(name) for name in ("update-grub", "update-initramfs")}
    return [
        Deb("sandbox-boot", "0", files={**tools}, fields={"Provides": "initramfs-tools, grub-pc"}),
        Deb("linux-firmware", "0", files={"/lib/firmware/amdgpu/stand-in.bin": ""}),
        Deb("linux-image-generic", "0"),
        Deb("linux-image-amd64", "0"),
    ]


def _kernel(kernel: str) -> list[Deb]:
    modules, headers = f"/lib/modules/{kernel}", f"/lib/modules/{kernel}/build"
    major, minor = kernel.split(".")[:2]
    hooks = {
        "postinst": text("kernel.postinst", kernel=kernel),
        "postrm": text("kernel.postrm", kernel=kernel),
    }
    lists = {f"{modules}/modules.{name}": "" for name in ("order", "builtin", "builtin.modinfo")}
    return [
        Deb(
            f"linux-image-{kernel}",
            "0",
            ["sandbox-boot"],
            {f"/boot/vmlinuz-{kernel}": "", **lists},
            hooks,
        ),
        Deb(
            f"linux-modules-extra-{kernel}",
            "0",
            [f"linux-image-{kernel}"],
            {f"{modules}/kernel/drivers/gpu/drm/amd/amdgpu/amdgpu.ko": inbox_module(kernel)},
            hooks,
        ),
        Deb(
            f"linux-headers-{kernel}",
            "0",
            files={
                f"{headers}/Makefile": text("headers.mk", series=int(major) * 100 + int(minor)),
                f"{headers}/.config": "CONFIG_MODULES=y\n",
                f"{headers}/include/generated/utsrelease.h": f'#define UTS_RELEASE "{kernel}"\n',
            },
        ),
    ]
