"""A CUDA extension built by Debian's real hipify-perl and hipcc, against a wheel of the user's."""

import pytest
from labs import host

pytestmark = pytest.mark.long

WHEEL = (
    "download.pytorch.org/whl/rocm6.2.4/torch/torch-2.7.1+rocm6.2.4-cp313-cp313-linux_x86_64.whl"
)
LIBRARY = "/opt/rocm-envs/port/lib/python3.13/site-packages/scale/libscale.so"


def test_cuda_source_becomes_gfx1030_code(start_lab):
    lab = start_lab(box=host("debian-13", release="distro", usecases=["lrt"]))
    digest = lab.sh("box", f"sha256sum /sandbox/world/www/{WHEEL}")[:64]

    def environment(sha256):
        build = {"git": "https://github.com/rocmfleet-sandbox/scale", "hipify": True}
        wheel = {"url": f"https://{WHEEL}", "sha256": sha256}
        return {"port": {"frameworks": ["torch"], "wheels": [wheel], "builds": {"scale": build}}}

    lab.set("box", environments=environment("0" * 64))
    assert "DO NOT MATCH THE HASHES" in lab.deploy(status=1)
    lab.set("box", environments=environment(digest))
    lab.converge()
    assert lab.targets("box", LIBRARY) == {"gfx1030"}
    assert "hipGetDeviceCount" in lab.sh("box", f"nm -D {LIBRARY}")
