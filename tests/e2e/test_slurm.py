"""Ten Slurm hosts through an upgrade and a rollback."""

import pytest
from labs import QUICK, host, outcomes, wait_until
from slurm import Cluster

NODES = [f"gpu{number}" for number in range(10)]
BUSY, THEIRS, SABOTAGED = "gpu3", "gpu5", "gpu7"
# The deploy succeeds, and the new tree then names the wrong release.
SABOTAGE = """echo 'DPkg::Post-Invoke {"sed -i s/6.4.1/0.0.0/ /opt/rocm-6.4.1/.info/version || true";};' \
    >/etc/apt/apt.conf.d/sabotage"""


@pytest.mark.long
def test_upgrade_then_rollback_with_the_repository_off(start_lab):
    lab = start_lab(control=host(**QUICK), **{name: host(drain="slurm", **QUICK) for name in NODES})
    slurm, nodes = Cluster(lab, "control", NODES).start(), ("--limit", "gpu*")
    lab.deploy(*nodes)
    job = "until [ -e /tmp/go ]; do sleep 1; done; cat /opt/rocm/.info/version >/tmp/finished"
    slurm.run(f"sbatch -w {BUSY} -o /dev/null --wrap '{job}'")
    slurm.run(f"scontrol update NodeName={THEIRS} State=DRAIN Reason='bad fan'")
    lab.sh(SABOTAGED, SABOTAGE)
    wait_until(lambda: slurm.states()[BUSY] == "allocated")

    for name in NODES:
        lab.set(name, release="6.4.1")
    options = ("--yes", "--batch", "30%", "--max-failures", "2", *nodes)
    process, log = lab.in_background("rocmfleet", "upgrade", lab.inventory, *options)
    try:
        wait_until(
            lambda: f"[{BUSY}] wait: for job" in log.read_text() or process.poll() is not None, 900
        )
        assert (slurm.states()[BUSY], lab.release(BUSY)) == ("draining", "6.2.4"), log.read_text()
        assert f"(pid {process.pid}) since" in lab.deploy("--limit", "gpu9", status=1)
        lab.sh(BUSY, "touch /tmp/go")
        assert process.wait(1500) == 1, log.read_text()
    finally:
        process.kill()

    drained = dict.fromkeys(NODES, "idle") | dict.fromkeys((THEIRS, SABOTAGED), "drained")
    wait_until(lambda: slurm.states() == drained, 60)
    assert {name: lab.release(name) for name in NODES} == dict.fromkeys(NODES, "6.4.1") | {
        SABOTAGED: "6.2.4"
    }
    assert lab.sh(BUSY, "cat /tmp/finished").startswith("6.2.4")
    assert slurm.reason(THEIRS) == "bad fan"
    assert slurm.reason(SABOTAGED).startswith("rocmfleet: verify failed: packages.release")
    assert "[release-failed]" in lab.deploy("--limit", SABOTAGED, status=1)

    for name in NODES:
        lab.cut_off(name)
    report = lab.rolling("rollback", "--batch", "100%", *nodes)
    assert outcomes(report) == dict.fromkeys(NODES, "done") | {SABOTAGED: "unchanged"}
    assert {lab.release(name) for name in NODES} == {"6.2.4"}
    wait_until(lambda: slurm.states() == drained, 60)
    assert slurm.reason(THEIRS) == "bad fan"
