"""A mirror serves an install while the origin is down."""

import shutil

from labs import host, podman

MIRROR = "http://mirror.invalid:8000/rocm"
SERVE = "systemd-run --unit web python3 -m http.server --bind 127.0.0.1 --directory /srv 8000"


def test_fetch_once_resume_and_install_with_the_origin_down(start_lab):
    settings = {"usecases": ["hip"], "frameworks": ["torch"], "reboot": False, "mirror": MIRROR}
    lab = start_lab(
        classic=host("24.04", release="6.2.4", **settings),
        amdrocm=host("24.04", release="10.2", driver="inbox", **settings),
    )
    tree = lab.folder / "tree"
    lab.run("rocmfleet", "mirror", lab.inventory, tree)
    names = {file.name.partition("_")[0] for file in tree.rglob("*.deb")}
    assert {"amdgpu-dkms", "rocminfo", "amdrocm-rand10.2-gfx1030"} <= names
    assert not {"rocblas", "amdrocm-rand10.2-gfx942"} & names

    (damaged,) = tree.rglob("rocminfo_*.deb")
    damaged.write_bytes(bytes(damaged.stat().st_size))
    (wheel,) = tree.glob("wheels/amd_torch_device_gfx1030-*")
    wheel.unlink()
    assert "Fetched 2 new files" in lab.run("rocmfleet", "mirror", lab.inventory, tree).stdout

    shutil.copytree(tree, lab.folder / "copy/rocm")
    for name in lab.hosts:
        podman("cp", f"{lab.folder}/copy/.", f"{lab.container(name)}:/srv")
        # Ubuntu's own archive is not AMD's to mirror.
        lab.sh(name, "apt-get update; apt-get -y install linux-headers-$(uname -r)")
        lab.sh(
            name,
            "printf 'retries = 0\\n' >>/etc/pip.conf; echo 127.0.0.1 mirror.invalid >>/etc/hosts",
        )
        lab.sh(name, SERVE)
        lab.cut_off(name)
    lab.deploy()
    assert lab.planned() == []
    assert lab.verify("--limit", "amdrocm")["amdrocm"]["release"] == "10.2.0"
    assert lab.packages("classic")["rocminfo"].startswith("1.0.0.60204")
    assert "torch==2.7.1+rocm6.2.4" in lab.sh("classic", "/opt/rocm-envs/torch/bin/pip freeze")
    assert "[method-unavailable]" in lab.deploy("--data", "rocm_method=amdgpu-install", status=1)
