"""repo.radeon.com: ROCm 4.1 to 7.2, the drivers, and amdgpu-install.

Names, versions and dependencies are AMD's as far as they are known. A 0 stands for a number that
no source gives.
"""

from __future__ import annotations

from typing import NamedTuple

from .binaries import library, text
from .debs import Content, Deb, Key, Link, publish, write
from .facts import UBUNTU_VERSIONS, WORLD

ROOT = WORLD / "www/repo.radeon.com"
ORIGIN = "repo.radeon.com"
# Not AMD's fault: a package that fails to configure, for seeing what a bad release does.
SABOTAGED = ("6.4.0", "hsa-rocr")


class Release(NamedTuple):
    version: str
    build: int
    rocrand: str
    rocblas: str
    # "xenial" and "ubuntu" serve every Ubuntu.
    suites: str
    driver: str
    installer: str = ""

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(int(part) for part in self.version.split("."))

    @property
    def stamp(self) -> str:
        return "{}{:02}{:02}".format(*self.numbers)

    @property
    def folder(self) -> str:
        return self.version.removesuffix(".0")


class Driver(NamedTuple):
    version: str
    build: int
    # The newest kernel that it compiles on: 608 is 6.8.
    newest_kernel: int
    codenames: str


RELEASES = [
    Release("4.1.0", 26, "0", "0", "xenial", "4.1"),
    Release("4.1.1", 0, "0", "0", "xenial", "4.1"),
    Release("4.2.0", 21, "2.10.9", "0", "ubuntu", "4.2"),
    Release("4.5.2", 164, "2.10.9", "2.41.0", "ubuntu", "21.40.2", "21.40.2/21.40.2.40502"),
    Release("5.4.3", 121, "2.10.9", "2.46.0", "focal jammy", "5.4.3", "5.4.3/5.4.50403"),
    Release("5.7.1", 98, "2.10.17", "0", "focal jammy", "5.7.1", "5.7.1/5.7.50701"),
    Release("6.2.4", 139, "3.1.1", "4.2.4", "focal jammy noble", "6.2.4", "6.2.4/6.2.60204"),
    Release("6.3.4", 76, "3.2.0", "4.3.0", "jammy noble", "6.3.4", "6.3.4/6.3.60304"),
    Release("6.4.0", 0, "0", "0", "jammy noble", "6.4"),
    Release("6.4.1", 83, "3.3.0", "4.4.0", "jammy noble", "6.4.1", "6.4.1/6.4.60401"),
    Release("6.4.4", 0, "0", "0", "jammy noble", "6.4.4", "6.4.4/6.4.60404"),
    Release("7.1.1", 38, "4.1.0", "5.1.1", "jammy noble", "30.20.1", "7.1.1/7.1.1.70101"),
    Release("7.2.4", 93, "0", "0", "jammy noble", "30.30.4", "7.2.4/7.2.4.70204"),
]
DRIVERS = {
    "21.40.2": Driver("5.11.32.40502", 1350682, 513, "focal"),
    "5.4.3": Driver("5.18.13.50403", 1538762, 517, "focal jammy"),
    "5.7.1": Driver("6.2.4.50701", 1664922, 602, "focal jammy"),
    "6.2.4": Driver("6.8.5.60204", 2070768, 608, "focal jammy noble"),
    "6.3.4": Driver("6.10.5.60304", 0, 611, "jammy noble"),
    "6.4": Driver("6.12.12.60400", 0, 611, "jammy noble"),
    "6.4.1": Driver("6.12.12.60401", 0, 611, "jammy noble"),
    "6.4.4": Driver("6.12.12.60404", 0, 611, "jammy noble"),
    "30.20.1": Driver("0.30200100", 0, 614, "jammy noble"),
    "30.30.4": Driver("6.16.13.30300400", 2341068, 617, "jammy noble"),
    "31.40": Driver("0.31400000", 0, 700, "jammy noble resolute"),
    "31.40.1": Driver("0.31400100", 0, 700, "jammy noble resolute"),
    "31.50": Driver("0.31500000", 0, 700, "jammy noble resolute"),
    "31.60": Driver("7.1.9.31600000", 2407772, 700, "jammy noble resolute"),
    "31.70": Driver("7.2.3.31700000", 2428518, 700, "noble resolute"),
}

# A meta package pins each member to its exact version.
OLD_METAS = {
    "rocm-dev": "hsa-rocr-dev hip-rocclr llvm-amdgpu rocm-opencl rocm-smi-lib rocm-utils",
    "rocm-utils": "rocminfo rocm-cmake",
    "rocm-libs": "rocrand rocblas miopen-hip rccl",
}
METAS = {
    "rocm-language-runtime": "hsa-rocr comgr",
    "rocm-hip-runtime": "rocm-language-runtime hip-runtime-amd rocminfo",
    "rocm-hip-runtime-dev": "rocm-hip-runtime hip-dev rocm-cmake rocm-device-libs rocm-llvm",
    "rocm-hip-libraries": "rocm-hip-runtime rocrand rocblas rccl rocm-smi-lib",
    "rocm-hip-sdk": "rocm-hip-runtime-dev rocm-hip-libraries rocrand-dev rocblas-dev",
    "rocm-ml-libraries": "rocm-hip-libraries miopen-hip rocm-llvm",
    "rocm-ml-sdk": "rocm-hip-sdk rocm-ml-libraries",
    "rocm-opencl-runtime": "rocm-language-runtime rocm-opencl",
    "rocm-opencl-sdk": "rocm-opencl-runtime rocm-opencl-dev",
    "rocm-utils": "rocminfo rocm-cmake",
    "rocm-dev": "hsa-rocr hip-runtime-amd hip-dev rocm-llvm rocm-opencl rocm-smi-lib rocm-utils",
    "rocm-libs": "rocrand rocblas miopen-hip rccl",
}
METAS_FROM_5_5 = {
    "rocm-developer-tools": "rocm-language-runtime rocm-smi-lib",
    "rocm-openmp-sdk": "rocm-language-runtime rocm-llvm",
}
METAS_FROM_6_1 = {
    "rocm": "rocm-developer-tools rocm-ml-sdk rocm-opencl-sdk rocm-openmp-sdk rocm-utils migraphx",
    "rocm-developer-tools": "rocm-language-runtime rocm-smi-lib amd-smi-lib",
    "rocm-hip-runtime-dev": METAS["rocm-hip-runtime-dev"] + " hipcc",
    "rocm-dev": METAS["rocm-dev"] + " hipcc amd-smi-lib",
}


def publish_radeon(key: Key) -> None:
    write(ROOT / "rocm/rocm.gpg.key", key.export(armor=True))
    write(WORLD / "expired.gpg", key.expired)
    write(WORLD / "sha1.gpg", key.weak)
    (ROOT / "rocm/apt").mkdir()
    (ROOT / "rocm/apt/latest").symlink_to(RELEASES[-1].folder)
    for release in RELEASES:
        for suite in release.suites.split():
            debs = [
                deb for suffix in ("", release.version) for deb in _rocm(release, suite, suffix)
            ]
            if release.numbers < (4, 5):
                debs += _rock_dkms(release)
            publish(ROOT / "rocm/apt" / release.folder, suite, {"main": debs}, key, ORIGIN)
        for codename in DRIVERS[release.driver].codenames.split() if release.installer else ():
            folder, name = release.installer.split("/")
            path = f"amdgpu-install/{folder}/ubuntu/{codename}/amdgpu-install_{name}-1_all.deb"
            write(ROOT / path, _installer(release, codename, key).pack())
            if release.numbers >= (7,):
                graphics = _graphics(f"{release.stamp}-0.{UBUNTU_VERSIONS[codename]}")
                publish(
                    ROOT / "graphics" / release.folder / "ubuntu",
                    codename,
                    {"main": graphics},
                    key,
                    ORIGIN,
                )
    for name, driver in DRIVERS.items():
        for codename in driver.codenames.split():
            publish(
                ROOT / "amdgpu" / name / "ubuntu",
                codename,
                _driver(name, driver, codename),
                key,
                ORIGIN,
            )


def _rocm(release: Release, suite: str, suffix: str) -> list[Deb]:
    old, prefix = release.numbers < (4, 5), f"/opt/rocm-{release.version}"
    metas = dict(OLD_METAS if old else METAS)
    metas.update(METAS_FROM_5_5 if release.numbers >= (5, 5) else {})
    metas.update(METAS_FROM_6_1 if release.numbers >= (6, 1) else {})
    own = {"rocminfo": "1.0.0", "rocrand": release.rocrand, "rocblas": release.rocblas}
    own.update(dict.fromkeys([*metas, "rocm-core"], release.version))
    ubuntu = f"~{UBUNTU_VERSIONS[suite]}" if suite in UBUNTU_VERSIONS else ""

    def version(name: str) -> str:
        return f"{own.get(name, '0')}.{release.stamp}-{release.build}{ubuntu}"

    names = {*metas, *" ".join(metas.values()).split(), *([] if old else ["rocm-core"])}
    debs = []
    for name in sorted(names):
        depends = [
            f"{member}{suffix} (= {version(member)})" for member in metas.get(name, "").split()
        ]
        depends += [] if old or name == "rocm-core" else [f"rocm-core{suffix}"]
        depends += (
            ["libdrm-amdgpu-amdgpu1"] if name == "hsa-rocr" and release.numbers >= (5, 3) else []
        )
        files = {
            f"{prefix}/{path}": content
            for path, content in _files(release, name, name in metas).items()
        }
        if not suffix and name in ("rocminfo", "comgr"):
            # Files that changed package in 6.1 with no Replaces, on which apt upgrade stops.
            files[f"/usr/share/doc/rocm/{(name == 'comgr') == (release.numbers < (6, 1))}"] = ""
        scripts = {}
        if name == ("rocm-dev" if old else "rocm-core"):
            files[f"{prefix}/.info/version{'-dev' if old else ''}"] = (
                f"{release.version}-{release.build}\n"
            )
            # The highest release wins the link, whichever was installed last.
            scripts = alternatives({"rocm": ("/opt/rocm", prefix)}, int(release.stamp))
        if (release.version, name) == SABOTAGED:
            scripts = {"postinst": "#!/bin/sh\necho the sandbox breaks this on purpose\nexit 1\n"}
        debs.append(Deb(name + suffix, version(name), depends, files, scripts))
    return debs


def alternatives(links: dict[str, tuple[str, str]], priority: int) -> dict[str, str]:
    add = [
        f"update-alternatives --install {link} {n} {to} {priority}"
        for n, (link, to) in links.items()
    ]
    drop = [f"update-alternatives --remove {name} {to}" for name, (_, to) in links.items()]
    return {
        "postinst": "\n".join(["#!/bin/sh -e", *add, ""]),
        "prerm": "\n".join(["#!/bin/sh -e", *drop, ""]),
    }


def _files(release: Release, name: str, meta: bool) -> dict[str, Content]:
    numbers, tool = release.numbers, text("gpu-tool")
    if name in ("hsa-rocr", "hsa-rocr-dev"):
        return {"lib/libhsa-runtime64.so.1": library("libhsa-runtime64.so.1")}
    if name in ("rocrand", "rocblas"):
        return _maths_library(release, name)
    if name == ("hipcc" if numbers >= (6, 1) else "hip-dev" if numbers >= (4, 5) else "hip-rocclr"):
        return {"bin/hipcc": text("hipcc")}
    tools = {
        "rocminfo": "bin/rocminfo",
        "rocm-smi-lib": "bin/rocm-smi",
        "amd-smi-lib": "bin/amd-smi",
        "rocm-opencl": "bin/clinfo" if numbers >= (5, 2) else "opencl/bin/clinfo",
    }
    if name in tools:
        return {tools[name]: tool}
    return {} if meta else {f"share/doc/{name}/README": "A stand-in.\n"}


def _maths_library(release: Release, name: str) -> dict[str, Content]:
    series = release.numbers[:2]
    if name == "rocrand":
        # AMD's build script for 6.3 leaves gfx803 out, though the source's own list has it.
        dropped = {"gfx803"} if series in ((4, 1), (4, 2), (6, 3)) else set()
    else:
        dropped = {"gfx803"} if series >= (6, 0) else set()
        dropped |= {"gfx900", "gfx906"} if series >= (6, 4) else set()
    known = (
        "gfx803",
        "gfx900",
        "gfx906",
        "gfx908",
        *(("gfx90a", "gfx1030") if series >= (4, 3) else ()),
    )
    targets = tuple(target for target in known if target not in dropped)
    soname = "librocrand.so.1" if name == "rocrand" else "librocblas.so.0"
    flat, file = series >= (5, 2), f"{soname}.1.{release.stamp}"
    folder = "lib" if flat else f"{name}/lib"
    files: dict[str, Content] = {
        f"{folder}/{file}": library(soname, targets),
        f"{folder}/{soname}": Link(file),
    }
    if not flat:
        files[f"lib/{soname}"] = Link(f"../{folder}/{soname}")
    for target in targets if name == "rocblas" else ():
        kernels = "lib/rocblas/library" if flat else "rocblas/lib/library"
        files[f"{kernels}/Kernels.so-000-{target}.hsaco"] = "AMD's\n"
        files[f"{kernels}/TensileLibrary_{target}.co"] = "AMD's hand-tuned\n"
    return files


def _dkms(name: str, version: str, module: str, newest_kernel: int, firmware: str) -> list[Deb]:
    source, values = (
        f"/usr/src/amdgpu-{module}",
        {"module": module, "version": version.partition(":")[2]},
    )
    depends = ["dkms (>= 1.95)", "libc-dev | libc6-dev", "autoconf", "automake", "initramfs-tools"]
    driver = Deb(
        name,
        version,
        [*depends, f"{name}-firmware (= {firmware})"],
        {
            f"{source}/dkms.conf": text("dkms.conf", **values),
            f"{source}/Kbuild": text("Kbuild", newest=newest_kernel, **values),
            f"{source}/amdgpu.c": text("module.c"),
        },
        {"postinst": text("dkms.postinst", **values), "prerm": text("dkms.prerm", **values)},
        {"Provides": "rock-dkms", "Conflicts": "rock-dkms"} if name == "amdgpu-dkms" else {},
    )
    return [
        driver,
        Deb(
            f"{name}-firmware",
            firmware,
            files={"/lib/firmware/updates/amdgpu/stand-in.bin": ""},
        ),
    ]


def _rock_dkms(release: Release) -> list[Deb]:
    module = f"{release.driver}-{release.build}"
    meta = Deb(
        "rocm-dkms", f"{release.version}.{release.stamp}-{release.build}", ["rocm-dev", "rock-dkms"]
    )
    return [meta, *_dkms("rock-dkms", f"1:{module}", module, 506, f"1:{module}")]


def _driver(name: str, driver: Driver, codename: str) -> dict[str, list[Deb]]:
    build = f"{driver.build}.{UBUNTU_VERSIONS[codename]}"
    number, _, stamp = driver.version.rpartition(".")
    version, module = (
        f"1:{driver.version}-{build}",
        f"{number if driver.build else driver.version}-{build}",
    )
    if name.startswith("3"):
        # The firmware lost its epoch here, so dpkg sorts it below that of 6.4.
        firmware = f"{name}.0.{stamp}-{build}"
        return {"main": _dkms("amdgpu-dkms", version, module, driver.newest_kernel, firmware)}
    dkms = _dkms("amdgpu-dkms", version, module, driver.newest_kernel, version)
    closed = [
        Deb(pro, f"0.{stamp}-{build}", ["amdgpu-lib"], {f"/opt/amdgpu-pro/{pro}": ""})
        for pro in ("amdgpu-pro", "amf-amdgpu-pro")
    ]
    return {"main": dkms + _graphics(f"{stamp}-{build}"), "proprietary": closed}


def _graphics(tail: str) -> list[Deb]:
    chain = {
        "amdgpu-core": [],
        "libdrm-amdgpu-amdgpu1": ["amdgpu-core"],
        "amdgpu-lib": [f"libdrm-amdgpu-amdgpu1 (= 0.{tail})"],
    }
    return [
        Deb(name, f"0.{tail}", depends, {f"/opt/amdgpu/share/{name}": ""})
        for name, depends in chain.items()
    ]


def _installer(release: Release, codename: str, key: Key) -> Deb:
    seven, base = release.numbers >= (7,), "https://repo.radeon.com"
    keyring = "/etc/apt/keyrings/rocm.gpg" if seven else "/etc/apt/trusted.gpg.d/rocm-keyring.gpg"
    deb = f"deb [arch=amd64 signed-by={keyring}]" if seven else "deb"
    suite = codename if codename in release.suites else release.suites
    rocm = f"{deb} {base}/rocm/apt/{release.folder} {suite} main\n"
    rocm += f"{deb} {base}/graphics/{release.folder}/ubuntu {codename} main\n" if seven else ""
    # From 7.1 this line has the ROCm number where the driver's belongs.
    closed = f"{base}/amdgpu/{release.folder if seven else release.driver}/ubuntu"
    driver, lists = f"{base}/amdgpu/{release.driver}/ubuntu", "/etc/apt/sources.list.d"
    pin = f"Package: *\nPin: release o={ORIGIN}\nPin-Priority: 600\n"
    conffiles: dict[str, Content] = {
        f"{lists}/amdgpu.list": f"{deb} {driver} {codename} main\n",
        f"{lists}/rocm.list": rocm,
        f"{lists}/amdgpu-proprietary.list": f"#{deb} {closed} {codename} proprietary\n",
        "/etc/apt/preferences.d/repo-radeon-pin-600": pin,
        "/etc/amdgpu-install/amdgpu-setup.conf": f"BASEURL={base}\nRELEASE={release.folder}\n",
        keyring: key.export(),
    }
    script = text("amdgpu-install", rocm="rocm" if release.numbers >= (6, 1) else "rocm-dev")
    return Deb(
        "amdgpu-install",
        f"{release.installer.partition('/')[2]}-{DRIVERS[release.driver].build}",
        ["dialog"],
        {**conffiles, "/usr/bin/amdgpu-install": script},
        {
            "conffiles": "\n".join([*conffiles, ""]),
            "prerm": "#!/bin/sh\nrm -f /usr/bin/amdgpu-uninstall\n",
        },
    )
