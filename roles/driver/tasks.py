"""Makes sure that the running and the next kernel have the right amdgpu module."""

from rocmfleet.ops import Script, role
from rocmfleet.plan import Plan

build_modules = Script(__package__, "modules.sh", deadline=2 * 3600, uses_apt=True)


@role("Driver")
def driver(plan: Plan) -> None:
    """Build what `packages` left unbuilt: an installer can exit 0 with no module.

    from rocmfleet.roles.driver import driver
    driver()
    """
    kernels, dkms = plan.changes.module_kernels, plan.target.driver
    if kernels:
        kind = f"driver {dkms.name}" if dkms else "the kernel's own driver"
        name = f"Set up {kind} for {' and '.join(kernels)}"
        needed = bool(dkms or plan.state.devices)
        build_modules.add(
            name, kernels=kernels, package=dkms.package if dkms else "", needed=needed
        )
