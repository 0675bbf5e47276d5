from rocmfleet import paths
from rocmfleet.checks import Host, check, output_of
from rocmfleet.plan import Plan
from rocmfleet.resolve.workloads import environment_in_place
from rocmfleet.roles.frameworks.probing import assert_jupyter_is_guarded, exercise


def _has_any(plan: Plan) -> object:
    return plan.target.environments


@check(when=_has_any)
def environments(host: Host, plan: Plan) -> None:
    for environment in plan.target.environments:
        name, venv = environment.name, f"{paths.ENVIRONMENTS}/{environment.name}"
        assert environment_in_place(environment, plan.state), f"{venv} is gone or has drifted"
        with host.sudo(environment.owner):
            settings = output_of(host, "%s -m pip config list", f"{venv}/bin/python")
        held = host.file(f"{venv}/constraints.txt")
        assert "install.constraint=" in settings and held.exists, f"{name} has lost its constraints"


def _exercise_all(host: Host, plan: Plan, mode: str) -> str:
    reports = []
    for environment in plan.target.environments:
        installed = plan.state.distributions.get(environment.name, {})
        python = f"{paths.ENVIRONMENTS}/{environment.name}/bin/python"
        # Those in the ledger, since a project may choose a CPU build on purpose.
        held = {
            entry.partition("==")[0]
            for entry in plan.state.ledger.words("distributions", environment.name)
            if "==" in entry
        }
        names = [
            name
            for name, row in plan.catalog.frameworks.items()
            if row.names[0] in held & set(installed) or name in environment.translation.frameworks
        ]
        with host.sudo(environment.owner):
            reports.append(exercise(host, plan, environment.name, [python], mode, names))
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


@check(when=lambda plan: any(own.spec.jupyter for own in plan.target.environments))
def jupyter(host: Host, plan: Plan) -> None:
    for environment in (own for own in plan.target.environments if own.spec.jupyter):
        assert_jupyter_is_guarded(host, environment.name, environment.spec.port)
