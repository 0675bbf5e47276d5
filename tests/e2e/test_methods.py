"""amdgpu-install and apt, each on a host that the other or a person set up."""

import pytest
from labs import MI25, host

pytestmark = pytest.mark.long

INSTALLER = "https://repo.radeon.com/amdgpu-install/{}/ubuntu/{}/amdgpu-install_{}-1_all.deb"


def install_installer(lab, *parts):
    fetch = f"/usr/lib/apt/apt-helper download-file {INSTALLER.format(*parts)} /tmp/installer.deb"
    lab.sh("box", f"apt-get update; {fetch}; apt-get -y install /tmp/installer.deb")


def test_the_recipe_that_circulates_fails_and_ours_then_works(start_lab):
    settings = {"release": "4.5.2", "driver": "5.4.3", "usecases": "rocm,dkms"}
    lab = start_lab(box=host("20.04", [MI25], method="amdgpu-install", **settings))
    install_installer(lab, "5.4.3", "focal", "5.4.50403")
    said = lab.sh("box", "amdgpu-install -y --usecase=rocm,dkms --rocmrelease=4.5.2", check=False)
    assert "Unable to locate package rocm-dev4.5.2" in said
    lab.converge()


def test_each_method_adopts_the_others_host(start_lab):
    lab = start_lab(box=host(release="auto", usecases=["hip"]))
    install_installer(lab, "6.2.4", "jammy", "6.2.60204")
    # With no headers known to apt, the installer exits 0 and has built no module.
    lab.sh("box", "rm /var/lib/apt/lists/*ubuntu*; amdgpu-install -y --usecase=hip")
    assert "/kernel/" in lab.sh("box", "modinfo -k $(uname -r) -n amdgpu")
    installed = lab.packages("box")
    theirs = lab.sh("box", "cat /etc/apt/sources.list.d/rocm.list")

    lab.converge()
    assert installed.items() <= lab.packages("box").items()
    assert lab.sh("box", "cat /var/backups/rocmfleet/rocm.list") == theirs
    assert lab.sh("box", "cat /etc/apt/sources.list.d/rocm.list").startswith("# disabled")

    lab.set("box", method="amdgpu-install")
    assert "Packages | " not in lab.converge()
    assert lab.sh("box", "cat /etc/apt/sources.list.d/rocm.list") == theirs

    lab.set("box", usecases=["hip", "amf"])
    assert "[eula-not-accepted]" in lab.deploy(status=1)
    lab.set("box", accept_eula=True)
    lab.converge()
    assert "amf-amdgpu-pro" in lab.packages("box")
    assert lab.sh("box", "grep -c accept-eula /var/log/sandbox-amdgpu-install.log") == "1"

    lab.set("box", method="apt", usecases=["hip"])
    lab.converge()
    assert "amf-amdgpu-pro" not in lab.packages("box")

    lab.deploy(file="uninstall")
    assert lab.sh("box", "cat /etc/apt/sources.list.d/rocm.list") == theirs
    assert installed.items() <= lab.packages("box").items()


def test_the_installer_of_7_2_runs_without_the_flag_that_breaks_it(start_lab):
    lab = start_lab(box=host("24.04", release="7.2", method="amdgpu-install", accept_eula=True))
    lab.converge()
    assert lab.sh("box", "cat /var/log/sandbox-amdgpu-install.log").split() == [
        *("--usecase=rocm", "--rocmrelease=7.2.4", "--no-32", "-y", "--no-remove")
    ]


def test_distro_gives_way_to_amds_packages_of_the_same_name(start_lab):
    lab = start_lab(box=host(release="distro", usecases=["lrt"]))
    lab.converge()
    lab.set("box", release="6.2.4", usecases=["hip"])
    lab.converge()
    assert lab.packages("box")["rocminfo"].startswith("1.0.0.60204")
    lab.set("box", release="distro", usecases=["lrt"])
    lab.converge()
    assert lab.packages("box")["rocminfo"].startswith("5.")
    assert lab.sh("box", "ls /opt") == ""
