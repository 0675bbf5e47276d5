"""Canaries, locks, a killed controller and a site's own drain commands. The tests run in order."""

import json

import pytest
from labs import QUICK, Lab, host, outcomes, podman, wait_until

DRAIN = {
    "drain": 'echo "$HOST $REASON" >>drains',
    "resume": 'echo "$HOST resumed" >>drains',
    "run_on": "controller",
}
STALL = """touch /stall; echo 'DPkg::Post-Invoke {"touch /stalled; while [ -e /stall ]; do sleep 0.2; done";};' \
    >/etc/apt/apt.conf.d/stall"""


@pytest.fixture(scope="module")
def lab(start_shared_lab):
    lab = start_shared_lab(**{name: host(drain=DRAIN, **QUICK) for name in "ab"})
    lab.deploy()
    return lab


def ask_for(lab, **settings):
    for name in lab.hosts:
        lab.set(name, **settings)


def test_the_plan_changes_nothing_and_refuses_a_reboot_that_is_not_allowed(lab):
    before = lab.snapshot("a")
    ask_for(lab, release="6.4.1")
    lab.set("b", driver="dkms", reboot=False)
    a, b = lab.rolling("upgrade", "--dry", status=1)["hosts"].values()
    assert (a["from"], a["to"], a["wave"], a["canary"], a["reboot"]) == (
        "6.2.4",
        "6.4.1",
        1,
        True,
        False,
    )
    assert 2000 < a["download_bytes"] < 20000
    assert [finding["code"] for finding in b["findings"]] == ["reboot-not-allowed"]
    said = lab.run("rocmfleet", "upgrade", lab.inventory, typed="n\n", status=1)
    assert "Upgrade 1 of 2 hosts?" in said.stderr
    assert lab.snapshot("a") == before
    lab.set("b", driver="inbox", reboot=True)


def test_a_bad_canary_is_rolled_back_and_every_other_host_untouched(lab):
    before, packages = lab.snapshot("b"), lab.packages("a")
    ask_for(lab, release="6.4.0")
    report = lab.rolling("upgrade", "--max-failures", "5", status=1)
    assert (outcomes(report), report["stopped"]) == (
        {"a": "rolled-back", "b": "waiting"},
        "the canary a failed",
    )
    assert "hsa-rocr" in report["hosts"]["a"]["reason"]
    assert (lab.snapshot("b"), lab.packages("a")) == (before, packages)
    assert "resumed" not in (lab.folder / "drains").read_text()

    assert "[release-failed]" in lab.deploy("--limit", "a", status=1)
    assert "cleared the failure" in lab.run("rocmfleet", "clear", lab.inventory, "--failure").stdout
    assert lab.planned("--limit", "a")


def test_a_killed_controller_resumes_and_meanwhile_others_are_refused(lab):
    ask_for(lab, release="6.4.1")
    lab.sh("b", STALL)
    process, _ = lab.in_background("rocmfleet", "upgrade", lab.inventory, "--yes")
    try:
        wait_until(lambda: lab.sh("b", "ls /stalled", check=False) == "/stalled", 600)
        assert (
            f"(pid {process.pid})"
            in lab.run("rocmfleet", "upgrade", lab.inventory, status=1).stderr
        )
    finally:
        process.kill()
    lab.sh("b", "rm /stall")

    elsewhere = Lab(lab.folder / "elsewhere")
    elsewhere.folder.mkdir()
    elsewhere.lay_out({"b": lab.as_a_real_host("b")})
    refusals = elsewhere.rolling("upgrade", status=1)["hosts"]["b"]["findings"]
    assert f"(pid {process.pid})" in json.dumps(refusals)
    assert "clear INV --lock" in json.dumps(refusals)

    assert outcomes(lab.rolling("upgrade")) == {"a": "done", "b": "done"}
    assert (lab.folder / "drains").read_text().splitlines()[-2:] == [
        "b rocmfleet: upgrade to ROCm 6.4.1",
        "b resumed",
    ]
    assert lab.planned() == []


def test_a_dead_lock_is_cleared_and_kept_packages_are_freed(lab):
    lab.sh("a", "echo damaged >/var/lib/rocmfleet/upgrade-lock.json")
    assert "someone unknown" in lab.deploy("--limit", "a", status=1)
    said = lab.run("rocmfleet", "clear", lab.inventory, "--limit", "a", "--lock", "--kept").stdout
    assert "removed the lock, freed 1 MB" in said
    assert outcomes(lab.rolling("rollback", "--dry")) == {"a": "unchanged", "b": "waiting"}


def test_work_on_the_gpu_is_waited_for_and_an_unreachable_host_is_a_failure(lab):
    lab.sh("a", "systemd-run --unit job sh -c 'exec sleep 900 3<>/dev/kfd'")
    ask_for(lab, release="6.2.4")
    report = lab.rolling("upgrade", "--limit", "a", "--drain-timeout", "1", status=1)
    assert (outcomes(report), lab.release("a")) == ({"a": "untouched"}, "6.4.1")
    assert "sleep (pid" in report["hosts"]["a"]["reason"]
    assert (lab.folder / "drains").read_text().endswith("a resumed\n")

    podman("stop", "--time", "0", lab.container("a"))
    assert outcomes(lab.rolling("upgrade", status=1)) == {"a": "unreachable", "b": "waiting"}
