from rocmfleet import paths
from rocmfleet.checks import Host, check, output_of
from rocmfleet.plan import Plan
from rocmfleet.resolve.target import ContainerTarget
from rocmfleet.resolve.workloads import container_in_place
from rocmfleet.roles.access.checks import OPEN_ALL
from rocmfleet.roles.frameworks.probing import assert_jupyter_is_guarded, exercise
from rocmfleet.shell import resource


def _has_any(plan: Plan) -> object:
    return plan.target.containers


def _launch(container: ContainerTarget) -> list[str]:
    """For root to run: the launcher then starts the container as its owner."""
    return ["env", f"SUDO_USER={container.owner}", paths.LAUNCHERS + container.name]


@check(when=_has_any)
def images(host: Host, plan: Plan) -> None:
    for container in plan.target.containers:
        assert container_in_place(container, plan.state), (
            f"{container.name}'s image is gone or stale"
        )


@check(when=lambda plan: plan.target.containers and plan.state.devices)
def device_access(host: Host, plan: Plan) -> None:
    for container in plan.target.containers:
        with host.sudo():
            result = host.run("%s %s %s sh -c %s </dev/null", *_launch(container), OPEN_ALL)
        assert result.rc == 0, f"{container.name} cannot open the GPU: {result.stderr.strip()}"


def _exercise_all(host: Host, plan: Plan, mode: str) -> str:
    reports, survey = [], resource(__package__, "survey.sh")
    for container in plan.target.containers:
        with host.sudo():
            found = output_of(
                host, "%s %s %s sh -c %s </dev/null", *_launch(container), survey
            ).split()
            names = [
                name
                for name, row in plan.catalog.frameworks.items()
                if f"has:{row.names[0]}" in found
            ]
            reports.append(
                exercise(host, plan, container.name, [*_launch(container), "python3"], mode, names)
            )
    return "; ".join(filter(None, reports))


@check(when=_has_any)
def rocm_build(host: Host, plan: Plan) -> None:
    _exercise_all(host, plan, "build")


@check(when=_has_any, needs_gpu=True)
def compute(host: Host, plan: Plan) -> None:
    _exercise_all(host, plan, "compute")


@check(when=_has_any, needs_gpu=True, timed=True)
def speed(host: Host, plan: Plan) -> str:
    return _exercise_all(host, plan, "speed")


@check(
    when=lambda plan: any(own.spec.jupyter or own.spec.command for own in plan.target.containers)
)
def services(host: Host, plan: Plan) -> None:
    for container in plan.target.containers:
        name = container.name
        if container.spec.jupyter:
            assert_jupyter_is_guarded(host, name, container.spec.port)
        elif container.spec.command:
            assert host.service(f"rocmfleet-{name}").is_running, f"{name}'s service is down"
