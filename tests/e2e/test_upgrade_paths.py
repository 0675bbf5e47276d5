"""Each path by `upgrade`, and back by `rollback` with the repositories off."""

import pytest
from labs import RX570, host, outcomes

pytestmark = pytest.mark.long

FROM_4_2 = host("20.04", [RX570], release="4.2", frameworks=["tensorflow"])
SIDES = {"driver": "inbox", "usecases": ["lrt"]}
PATHS = [
    pytest.param(FROM_4_2, {"release": "5.4.3", "frameworks": []}, id="4.2-5.4.3"),
    pytest.param(host(release="5.7.1", usecases=["lrt"], frameworks=["torch"]), {"release": "6.2.4"}, id="5.7.1-6.2.4"),
    pytest.param(host(release="6.4", usecases=["lrt"]), {"release": "7.2", "driver": "30.30.4"}, id="6.4-7.2"),
    pytest.param(host("24.04", release="7.2", usecases=["lrt"], method="amdgpu-install"), {"release": "10.1", "method": "apt"}, id="7.2-10.1"),
    pytest.param(host(release="6.2.4", extra_releases=["6.4.1"], **SIDES), {"release": "6.4.1", "extra_releases": ["6.2.4"]}, id="side-by-side"),
]  # fmt: skip
STATE = """
dpkg-query -W -f '${Package} ${Version}\\n' | grep -E 'roc|amd|hip|hsa' | grep -v amdgpu-install
readlink -f /opt/rocm /opt/rocm-envs/*; ls /opt; cat /sys/module/amdgpu/srcversion /etc/environment
sha256sum /opt/rocm/lib/librocrand.so.1; dpkg-divert --list | grep rocm
"""


@pytest.mark.parametrize(("start", "change"), PATHS)
def test_both_ways(start_lab, start, change):
    lab = start_lab(box=start)
    lab.deploy()
    before = lab.sh("box", STATE, check=False)
    lab.set("box", **change)
    assert outcomes(lab.rolling("upgrade")) == {"box": "done"}
    assert lab.release("box").startswith(change["release"])
    lab.cut_off("box")
    # The way back needs nothing of this controller's either.
    for cached in lab.folder.glob("state/*/*/cache/rebuilds/*"):
        cached.unlink()
    assert outcomes(lab.rolling("rollback")) == {"box": "done"}
    assert lab.sh("box", STATE, check=False) == before
