"""A cut connection, a frozen host and a killed controller, at each stage of an install."""

import pytest
from labs import host, podman, wait_until

pytestmark = pytest.mark.long

WAIT = "touch /stalled; while [ -e /stall ]; do sleep 0.2; done"
STAGES = {
    "download": f"""echo 'APT::Update::Pre-Invoke {{"{WAIT}";}};' >/etc/apt/apt.conf.d/stall""",
    # By now dpkg has changed the host, and more is to come.
    "install": f"""echo 'DPkg::Post-Invoke {{"! dpkg -s rocm-core || {{ {WAIT}; }}";}};' >/etc/apt/apt.conf.d/stall""",
    "driver": f"sed -i '2i {WAIT}' /usr/sbin/update-initramfs",
}


def test_each_stage_survives_each_interruption(start_lab):
    settings = {"release": "6.2.4", "usecases": ["lrt"]}
    inbox = host(driver="inbox", **settings)
    lab = start_lab(download=inbox, install=inbox, driver=host(**settings), healthy=inbox)

    def stalled():
        return all(lab.sh(name, "ls /stalled", check=False) == "/stalled" for name in STAGES)

    def everywhere(script):
        for name in STAGES:
            lab.sh(name, script)

    for name, hook in STAGES.items():
        lab.sh(name, f"touch /stall; {hook}")
    process, log = lab.deploy_in_background()
    try:
        wait_until(stalled, 900)
        everywhere("pkill -f '^sshd: ops'")
        wait_until(lambda: log.read_text().count("reconnecting") == len(STAGES))
        wait_until(
            lambda: all(lab.sh(name, "pgrep -cf '^sshd: ops@' || true") != "0" for name in STAGES)
        )
        podman("pause", *map(lab.container, STAGES))
        assert process.wait(400) == 1
    finally:
        process.kill()
        podman("unpause", *map(lab.container, STAGES), check=False)
    assert log.read_text().count("The host did not come back") == len(STAGES)
    assert "[healthy]  changed" in log.read_text()

    # The steps are still stalled, so the next run has to wait for them before it plans.
    process, log = lab.deploy_in_background()
    try:
        wait_until(lambda: "Waiting for the last step" in log.read_text())
        everywhere("rm /stall")
        assert process.wait(900) == 0, log.read_text()
    finally:
        process.kill()

    for name in STAGES:
        lab.set(name, release="6.4.1", **({"driver": "6.4.1"} if name == "driver" else {}))
    everywhere("rm /stalled; touch /stall")
    process, log = lab.deploy_in_background()
    try:
        wait_until(stalled, 900)
    finally:
        process.kill()
    everywhere("rm /stall")
    lab.converge()
    assert {lab.sh(name, "ls /opt | grep rocm-; dpkg --audit") for name in STAGES} == {"rocm-6.4.1"}
