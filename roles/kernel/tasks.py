"""Kernel hold, kernel arguments and sysctls, each only on request."""

from rocmfleet import paths
from rocmfleet.ops import Script, Templates, own_file, role
from rocmfleet.plan import Plan
from rocmfleet.resolve.kernel import meta_packages
from rocmfleet.resolve.reboot import grub_outdated

templates = Templates(__package__)
hold = Script(__package__, "hold.sh", deadline=1800, uses_apt=True)
apply_sysctl = Script(__package__, "apply_sysctl.sh")
update_grub = Script(__package__, "update_grub.sh")


@role("Kernel")
def kernel(plan: Plan) -> None:
    """Apply rocm_hold_kernel, rocm_kernel_args and rocm_sysctl, and undo what is no longer asked.

    from rocmfleet.roles.kernel import kernel
    kernel()
    """
    target, state = plan.target, plan.state
    if target.hold_kernel:
        if free := [name for name in meta_packages(state) if not state.packages[name].held]:
            hold.add(f"Hold {', '.join(free)}", hold=free, release=())
    elif ours := state.ledger.words("hold"):
        hold.add(f"Release the hold on {', '.join(ours)}", hold=(), release=ours)

    arguments = " ".join(target.kernel_args)
    grub = templates.render("grub.cfg.j2", arguments=arguments) if arguments else None
    changed = own_file(plan, f"Add {arguments} to the kernel's arguments", paths.GRUB, grub)
    if changed or grub_outdated(target, state):
        update_grub.add("Update GRUB's menu", arguments=target.kernel_args)

    sysctl = templates.render("sysctl.conf.j2", values=target.sysctl) if target.sysctl else None
    own_file(plan, f"Set {', '.join(target.sysctl)} at every boot", paths.SYSCTL, sysctl)
    if any(state.sysctl[key] != value for key, value in target.sysctl.items()):
        apply_sysctl.add("Apply the kernel parameters now", file=paths.SYSCTL)
