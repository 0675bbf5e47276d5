from rocmfleet.checks import Host, check, output_of
from rocmfleet.plan import Plan
from rocmfleet.roles.access.tasks import gpu_groups

OPEN_ALL = 'for f in /dev/kfd /dev/dri/renderD*; do test -e "$f" && : <>"$f" || exit 1; done'


@check(when=lambda plan: plan.target.users)
def groups(host: Host, plan: Plan) -> None:
    for user in plan.target.users:
        # id exits 1 for a directory user who has a group with no name.
        member_of = host.run("id -nG %s", user).stdout.split()
        for group in gpu_groups(plan):
            assert group in member_of, f"{user} is not in the group {group}"


@check(when=lambda plan: plan.state.devices)
def device_access(host: Host, plan: Plan) -> None:
    assert host.file("/dev/kfd").exists, "/dev/kfd does not exist"
    for user in plan.target.users:
        with host.sudo(user):
            result = host.run(OPEN_ALL)
        assert result.rc == 0, f"{user} cannot open the GPU: {result.stderr.strip()}"
    if (gid := plan.target.access_gid) is not None:
        # As nobody with that one group, since a directory need not list its members.
        with host.sudo():
            output_of(
                host, "setpriv --reuid 65534 --regid %s --clear-groups sh -c %s", str(gid), OPEN_ALL
            )
