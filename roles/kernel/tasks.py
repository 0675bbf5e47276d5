"""Kernel hold, kernel arguments and sysctls, each only on request."""

import re

from rocmfleet import paths
from rocmfleet.ops import Script, Templates, own_file, role
from rocmfleet.plan import Plan
from rocmfleet.resolve.reboot import grub_outdated

templates = Templates(__package__)
hold = Script(__package__, "hold.sh")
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
        if free := [name for name in meta_packages(plan) if not state.packages[name].held]:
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


def meta_packages(plan: Plan) -> list[str]:
    """Those through which a new kernel arrives, such as linux-image-generic-hwe-22.04."""
    flavours = {re.sub(r"^[\d.+-]+(deb\d+-)?", "", kernel) for kernel in plan.state.kernels}
    flavours |= {"virtual"} if "generic" in flavours else set()
    names = "|".join(re.escape(flavour) for flavour in flavours)
    pattern = rf"linux-(image-|headers-|modules-extra-|image-extra-)?({names})(-.+)?"
    return sorted(name for name in plan.state.packages if re.fullmatch(pattern, name))
