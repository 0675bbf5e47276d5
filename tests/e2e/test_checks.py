"""Each check fails when its subject is broken.

The host is verified as a real one would be, with no sandbox key, so that the GPU checks run too,
against the stand-in's rocminfo and its kin.
"""

import pytest
from labs import RX570, failures, host, statuses

from rocmfleet.fleet.verify import discover_checks

LIB = "/opt/rocm-5.7.1/lib/librocrand.so.1.1.50701"
MODULE = "/lib/modules/5.15.0-91-generic/updates/dkms/amdgpu.ko"
NODE = "/sys/class/kfd/kfd/topology/nodes/2"
# These need a HIP runtime. test_a_lab.py fails them with Debian's real one, and
# unit/test_compare_with_cpu.py with wrong numbers.
NEED_HIP = {"packages.hip_program", "rebuild.random_numbers", "rebuild.matrix_product"}


def hidden(path, then=":"):
    return f"mv {path} /root/hidden; {then}", f"mv /root/hidden {path}; {then}"


def edited(path, command, then=":"):
    return f"cp {path} /root/kept; {command}; {then}", f"cat /root/kept >{path}; {then}"


BREAKAGES = [
    ("repository.sources", "does not use", *hidden("/etc/apt/sources.list.d/rocmfleet.list")),
    ("repository.sources", "valid key", *hidden("/etc/apt/keyrings/rocmfleet-radeon.gpg")),
    (
        "repository.sources",
        "old.list",
        "echo 'deb https://repo.radeon.com/rocm/apt/6.2.4 jammy main' >/etc/apt/sources.list.d/old.list",
        "rm /etc/apt/sources.list.d/old.list",
    ),
    ("repository.pins", "gone or edited", *hidden("/etc/apt/preferences.d/rocmfleet")),
    (
        "repository.pins",
        "apt would move rocminfo",
        r"printf 'Package: rocminfo\nPin: version 5.*\nPin-Priority: 1002\n' >/etc/apt/preferences.d/a",
        "rm /etc/apt/preferences.d/a",
    ),
    ("packages.release", "not installed", "dpkg -r rocm-libs", "apt-get -y install rocm-libs"),
    (
        "packages.release",
        "holds 5.7.0",
        *edited("/opt/rocm/.info/version", "echo 5.7.0-63 >/opt/rocm/.info/version"),
    ),
    ("packages.gpus_on_bus", "no longer", *hidden("/sys/bus/pci/devices/0000:02:00.0")),
    ("packages.rocminfo", "1 gfx803, not 2", *hidden(NODE)),
    ("packages.clinfo", "1 gfx803, not 2", *hidden(NODE)),
    ("packages.smi", "1 GPUs, not 2", *hidden(NODE)),
    ("driver.module_installed", "amdgpu", *hidden(MODULE, "depmod 5.15.0-91-generic")),
    ("driver.module_loaded", "not loaded", *hidden("/sys/module/amdgpu")),
    (
        "driver.module_loaded",
        "not the installed one",
        *edited("/sys/module/amdgpu/srcversion", "echo other >/sys/module/amdgpu/srcversion"),
    ),
    ("environment.opt_rocm", "leads to /srv", "mv /opt/rocm /root/link; ln -s /srv /opt/rocm", "mv -T /root/link /opt/rocm"),
    ("environment.loader", "does not know", *hidden("/etc/ld.so.conf.d/00-rocmfleet.conf", "ldconfig")),
    ("environment.shells", "a non-login shell", *hidden("/etc/environment")),
    ("environment.shells", "a login shell", *hidden("/etc/profile.d/rocmfleet.sh")),
    (
        "environment.shells",
        "no GPU here needs",
        *edited("/etc/environment", "echo HSA_OVERRIDE_GFX_VERSION=9.0.0 >>/etc/environment"),
    ),
    ("access.groups", "not in the group video", "gpasswd -d ops video", "gpasswd -a ops video"),
    ("access.device_access", "ops cannot open", "chgrp root /dev/kfd", "chgrp render /dev/kfd"),
    ("access.device_access", "denied", "setfacl -x g:lab /dev/kfd", "setfacl -m g:lab:rw /dev/kfd"),
    ("kernel.hold", "not held", "apt-mark unhold linux-image-generic", "apt-mark hold linux-image-generic"),
    ("kernel.arguments", "runs without", *edited("/proc/cmdline", "echo ro >/proc/cmdline")),
    (
        "kernel.sysctl",
        "is 1, not 0",
        *(f"sysctl kernel.numa_balancing={value}" for value in (1, 0)),
    ),
    ("rebuild.library_targets", "no code for gfx803", *edited(LIB, f"cat /opt/rocm/lib/libhsa* >{LIB}")),
]  # fmt: skip


@pytest.fixture(scope="module")
def lab(start_shared_lab):
    settings = {
        "release": "5.7.1",
        "users": ["ops"],
        "access_group": "lab",
        "hold_kernel": True,
        "kernel_args": ["iommu=pt"],
        "sysctl": {"kernel.numa_balancing": 0},
    }
    lab = start_shared_lab(box=host(gpus=[RX570, RX570], **settings))
    lab.sh("box", "groupadd lab")
    lab.converge()
    data = {key: value for key, value in lab.data("box").items() if key != "sandbox"}
    (lab.folder / "real.py").write_text(f"hosts = {[('box', data)]!r}")
    return lab


def verify_as_real(lab):
    return lab.verify(inventory="real.py", status=1)["box"]


def test_before_any_breakage_all_pass_that_need_no_hip_runtime(lab):
    found = statuses(verify_as_real(lab))
    assert {name for name, status in found.items() if status != "passed"} == NEED_HIP
    assert set(found) == {"settings", *dict(discover_checks())}


def test_every_check_has_a_breakage():
    assert {row[0] for row in BREAKAGES} | NEED_HIP == set(dict(discover_checks()))


@pytest.mark.parametrize(
    ("name", "says", "damage", "repair"), BREAKAGES, ids=[r[0] for r in BREAKAGES]
)
def test_check_fails(lab, name, says, damage, repair):
    lab.sh("box", damage)
    try:
        assert says in failures(verify_as_real(lab))[name]
    finally:
        lab.sh("box", repair)


def test_a_real_host_whose_gpus_are_gone_fails(lab):
    damage, repair = hidden("/sys/bus/pci/devices")
    lab.sh("box", damage)
    try:
        failed = failures(verify_as_real(lab))
    finally:
        lab.sh("box", repair)
    assert "[no-gpu]" in failed["settings"]
    assert "packages.gpus_on_bus" in failed


def test_opencl_got_its_variable_and_the_stock_rocrand_was_left_alone(lab):
    assert 'ROC_ENABLE_PRE_VEGA="1"' in lab.sh("box", "cat /etc/environment")
    assert "librocrand" not in lab.sh("box", "dpkg-divert --list")


def test_a_deploy_mends_drift_and_then_takes_back_what_is_no_longer_asked(lab):
    lab.sh("box", "rm /etc/apt/preferences.d/rocmfleet /opt/rocm " + MODULE + "; dpkg -r rocm-libs")
    lab.sh("box", "depmod 5.15.0-91-generic; gpasswd -d ops video; sysctl kernel.numa_balancing=1")
    lab.converge()
    lab.sh("box", "apt-mark hold sudo")
    lab.set("box", access_group=None, hold_kernel=False, kernel_args=[], sysctl={})
    lab.converge()
    assert lab.sh("box", "apt-mark showhold") == "sudo"
    assert "iommu" not in lab.sh("box", "cat /proc/cmdline")
    assert "lab" not in lab.sh("box", "getfacl /dev/kfd")
    assert lab.sh("box", "sysctl -n kernel.numa_balancing") == "1"
