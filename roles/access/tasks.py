"""Who may open the GPU."""

from rocmfleet import paths
from rocmfleet.ops import Script, Templates, own_file, role
from rocmfleet.plan import Plan

GROUPS = ("render", "video")

templates = Templates(__package__)
add_member = Script(__package__, "add_member.sh")
remove_members = Script(__package__, "remove_members.sh")
grant_group = Script(__package__, "grant_group.sh")


@role("Access")
def access(plan: Plan) -> None:
    """Add rocm_users to the GPU's groups, and let rocm_access_group in through udev.

    from rocmfleet.roles.access import access
    access()
    """
    target, state = plan.target, plan.state
    for user in sorted(target.users):
        if lacking := [group for group in gpu_groups(plan) if group not in state.user_groups[user]]:
            add_member.add(f"Add {user} to {' and '.join(lacking)}", account=user, lacking=lacking)
    if not target.stacks and state.ledger.rows("member"):
        remove_members.add("Take back the group memberships that rocmfleet gave")
    gid, group = target.access_gid, plan.settings.access_group
    rule = None if gid is None else templates.render("udev.rules.j2", gid=gid, group=group)
    own_file(plan, f"Let {group} open the GPU at every boot", paths.UDEV, rule)
    granted = "" if gid is None else str(gid)
    if granted != (state.ledger.value("access-group") or ""):
        name = f"Let {group} open the GPU now" if granted else "Take back the group's GPU access"
        grant_group.add(name, gid=granted)


def gpu_groups(plan: Plan) -> list[str]:
    # Ubuntu before 20.04 has no render group.
    return [group for group in GROUPS if group in plan.state.group_ids]
