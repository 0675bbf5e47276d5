"""The reboot gate: once, only when needed and allowed, and never into a kernel with no driver."""

from functools import partial

from rocmfleet.errors import Failure
from rocmfleet.ops import Remote, Script, call, role
from rocmfleet.plan import Plan
from rocmfleet.resolve.reboot import busy, reboot_did_not_help, reboot_obstacle, reboot_reasons

# A server with eight GPUs spends many minutes in its firmware.
BOOT_DEADLINE = 1200
# sshd may answer before the module has finished with every GPU.
SETTLE_DEADLINE = 120

start_reboot = Script(__package__, "start.sh")
note_boot = Script(__package__, "note_boot.sh")


@role("Reboot")
def reboot(plan: Plan) -> None:
    """Reboot if rocm_reboot allows it and the roles before have made it necessary.

    from rocmfleet.roles.reboot import reboot
    reboot()
    """
    if plan.changes.reboots:
        name = f"Reboot, since {'; '.join(plan.changes.reboot_reasons)}"
        call(name, partial(_reboot, plan), BOOT_DEADLINE + 900)


def _reboot(plan: Plan, remote: Remote) -> None:
    # The plan was made before the other roles ran, and perhaps long ago.
    before = remote.probe(plan.settings)
    if not reboot_reasons(plan.target, before):
        return
    if obstacle := reboot_obstacle(plan.target, before):
        raise Failure(f"Not rebooting: {obstacle}. Run the whole deploy, or boot another kernel.")
    if before.gpu_processes and plan.changes.must_be_idle:
        raise Failure(str(busy(before, "reboot the host")))
    start_reboot.run(remote, "Reboot", boot_id=before.boot_id)

    def has_booted() -> bool:
        return remote.run("cat /proc/sys/kernel/random/boot_id").split()[-1] != before.boot_id

    if not remote.reconnect_until(has_booted, BOOT_DEADLINE):
        raise Failure(f"No new boot was seen in {BOOT_DEADLINE} s. Look at the host's console.")
    note_boot.run(remote, "Record the boot", settle=SETTLE_DEADLINE)
    if reasons := reboot_reasons(plan.target, remote.probe(plan.settings)):
        raise Failure(str(reboot_did_not_help(reasons)))
