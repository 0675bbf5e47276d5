"""Changing the release of an installed host, and taking ROCm off it."""

import pytest
from labs import RX6700, host

pytestmark = pytest.mark.long

# What stays after an uninstall, as docs/deploy.md says.
SUPPORT = "gnupg linux-headers-5.15.0-91-generic"


def trees(lab):
    return lab.sh("box", "ls -d /opt/rocm?* /opt/rocm/core-*.* 2>/dev/null", check=False).split()


def stamps(lab):
    versions = (
        version for name, version in lab.packages("box").items() if name.startswith(("roc", "hip"))
    )
    return {version.partition("-")[0].rpartition(".")[2] for version in versions}


def test_up_and_down_through_the_routes_and_then_off(start_lab):
    lab = start_lab(box=host(gpus=[RX6700], release="5.7.1"))
    lab.sh("box", f"apt-get update; apt-get -y install {SUPPORT}")
    fresh = lab.snapshot("box")
    lab.converge()
    assert 'HSA_OVERRIDE_GFX_VERSION="10.3.0"' in lab.sh("box", "cat /etc/environment")

    lab.set("box", release="6.4.1")
    lab.converge()
    assert (trees(lab), stamps(lab)) == (["/opt/rocm-6.4.1"], {"60401"})
    assert "60401" in lab.packages("box")["libdrm-amdgpu-amdgpu1"]

    # Driver 6.4.1 suits both, so it stays and the host is not rebooted.
    boot = lab.boot_id("box")
    lab.set("box", release="6.2.4")
    lab.converge()
    assert (trees(lab), stamps(lab), lab.boot_id("box")) == (["/opt/rocm-6.2.4"], {"60204"}, boot)

    # The firmware package loses its epoch.
    lab.set("box", release="7.2", driver="30.30.4")
    lab.converge()
    assert lab.packages("box")["amdgpu-dkms-firmware"].startswith("30.30.4")

    # /opt/rocm turns from a link into a directory.
    lab.set("box", release="10.1", driver="auto")
    lab.converge()
    assert (trees(lab), stamps(lab)) == (["/opt/rocm/core-10.1"], set())
    assert "libdrm-amdgpu-amdgpu1" not in lab.packages("box")
    assert "HSA_OVERRIDE" not in lab.sh("box", "cat /etc/environment")

    lab.set("box", release="6.2.4")
    lab.converge()
    assert trees(lab) == ["/opt/rocm-6.2.4"]
    assert not [name for name in lab.packages("box") if name.startswith("amdrocm")]

    lab.deploy(file="uninstall")
    assert lab.snapshot("box") == fresh
    assert lab.sh("box", "cat /sys/module/amdgpu/srcversion") == "inbox-5.15.0-91-generic"
    assert "not-managed" in lab.deploy(file="uninstall")
    assert lab.snapshot("box") == fresh


def test_side_by_side_releases_and_fewer_use_cases(start_lab):
    lab = start_lab(box=host(release="6.2.4", driver="inbox"))
    lab.converge()
    lab.set("box", extra_releases=["6.4.1"])
    lab.converge()
    assert lab.sh("box", "readlink -f /opt/rocm") == "/opt/rocm-6.2.4"
    lab.set("box", release="6.4.1", extra_releases=["6.2.4"])
    assert "Install" not in lab.converge()
    assert lab.sh("box", "readlink -f /opt/rocm") == "/opt/rocm-6.4.1"
    lab.set("box", extra_releases=[], usecases=["hip"])
    lab.converge()
    assert trees(lab) == ["/opt/rocm-6.4.1"]
    assert "rocblas6.4.1" not in lab.packages("box")


def test_a_patch_of_an_amdrocm_series_is_pinned(start_lab):
    lab = start_lab(box=host("24.04", release="7.14.0", driver="inbox", usecases=["hip"]))
    lab.converge()
    lab.sh("box", "apt-get update; apt-get -y dist-upgrade")
    assert lab.packages("box")["amdrocm-base7.14"] == "7.14.0-0"
    lab.set("box", release="7.14")
    lab.converge()
    assert lab.packages("box")["amdrocm-base7.14"] == "7.14.1-0"
