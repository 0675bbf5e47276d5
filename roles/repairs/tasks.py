"""Clears away what would stop an install on a host that was set up by hand."""

from rocmfleet.ops import Script, role
from rocmfleet.plan import Plan

move_dead_tree = Script(__package__, "move_dead_tree.sh")


@role("Repairs")
def repairs(plan: Plan) -> None:
    """Move aside DKMS trees that have no source. It comes before `packages`.

    from rocmfleet.roles.repairs import repairs
    repairs()
    """
    for tree in plan.state.health.dead_dkms_trees if plan.target.stacks else ():
        move_dead_tree.add(f"Move the dead DKMS tree {tree} to /var/backups/rocmfleet", tree=tree)
