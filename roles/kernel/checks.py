from rocmfleet.checks import Host, check, output_of
from rocmfleet.plan import Plan
from rocmfleet.resolve.kernel import meta_packages


@check(when=lambda plan: plan.target.hold_kernel and meta_packages(plan.state))
def hold(host: Host, plan: Plan) -> None:
    held = output_of(host, "apt-mark showhold").split()
    for name in meta_packages(plan.state):
        assert name in held, f"{name} is not held"


@check(when=lambda plan: plan.target.kernel_args)
def arguments(host: Host, plan: Plan) -> None:
    running = host.file("/proc/cmdline").content_string.split()
    for argument in plan.target.kernel_args:
        assert argument in running, f"the kernel runs without {argument}"
        assert argument in (plan.state.next_cmdline or ()), f"the next boot lacks {argument}"


@check(when=lambda plan: plan.target.sysctl)
def sysctl(host: Host, plan: Plan) -> None:
    for key, value in plan.target.sysctl.items():
        with host.sudo():
            found = " ".join(output_of(host, "/sbin/sysctl -n %s", key).split())
        assert found == value, f"{key} is {found}, not {value}"
