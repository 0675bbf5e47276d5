"""Venvs that hold ROCm builds of the frameworks, and a project's requirements."""

import secrets
from contextlib import suppress
from functools import partial

from pyinfra import logger

from rocmfleet import paths
from rocmfleet.errors import Failure, InputError
from rocmfleet.ops import Remote, Script, call, projects, role
from rocmfleet.plan import Plan
from rocmfleet.requirements.translation import Translation
from rocmfleet.resolve.target import EnvironmentTarget
from rocmfleet.resolve.upgrades import kept
from rocmfleet.roles.environment.tasks import session_variables
from rocmfleet.settings.workloads import SourceBuild
from rocmfleet.shell import Value

HOURS = 3600
BUILDS = f"{paths.ENVIRONMENTS}/.builds"

install = Script(__package__, "install.sh", deadline=6 * HOURS, uses_projects=True)
build = Script(__package__, "build.sh", deadline=12 * HOURS, uses_projects=True)
switch = Script(__package__, "switch.sh", deadline=HOURS, uses_projects=True)
revive = Script(__package__, "revive.sh")
discard = Script(__package__, "discard.sh", deadline=HOURS)
remove = Script(__package__, "remove.sh", deadline=HOURS)


@role("Frameworks")
def frameworks(plan: Plan) -> None:
    """Apply rocm_frameworks and rocm_environments, and remove environments no longer named.

    from rocmfleet.roles.frameworks import frameworks
    frameworks()
    """
    wanted = {environment.name for environment in plan.target.environments}
    for name in sorted({row[0] for row in plan.state.ledger.rows("owner", "environment")} - wanted):
        projects.no_service(plan, name)
        remove.add(
            f"Remove the environment {name}",
            name=name,
            for_good=not plan.target.stacks,
            environments=paths.ENVIRONMENTS,
            projects=paths.PROJECTS,
        )
    for environment in plan.target.environments:
        spec = environment.spec
        renew = environment.name in plan.changes.renewed_workloads
        if renew:
            what = [*environment.translation.pins[:1], *filter(None, [spec.git])]
            name = (
                f"Build the environment {environment.name}{': ' if what else ''}{', '.join(what)}"
            )
            call(
                name.partition(" @ ")[0],
                partial(_renew, plan, environment),
                (9 + 12 * len(spec.builds)) * HOURS,
            )
        if spec.jupyter:
            _jupyter(plan, environment, renew)
        else:
            projects.no_service(plan, environment.name)


def _jupyter(plan: Plan, environment: EnvironmentTarget, restart: bool) -> None:
    venv = f"{paths.ENVIRONMENTS}/{environment.name}"
    command = [f"{venv}/bin/python", *projects.jupyter_command("127.0.0.1", environment.spec.port)]
    projects.service(
        plan,
        environment.name,
        environment.owner,
        restart,
        docker=False,
        user=environment.owner,
        folder=f"{paths.PROJECTS}/{environment.name}",
        variables=session_variables(plan)
        | {"PATH": f"{venv}/bin:/opt/rocm/bin:/usr/local/bin:/usr/bin:/bin"},
        command=projects.exec_line(command),
    )


def _renew(plan: Plan, environment: EnvironmentTarget, remote: Remote) -> None:
    """A new venv is made beside the one in use, which stays until the new one is whole."""
    name, spec = environment.name, environment.spec
    link, stage = f"{paths.ENVIRONMENTS}/{name}", f"{BUILDS}/{name}.{secrets.token_hex(4)}"
    if kept(plan.state) and not plan.settings.refresh:
        earlier = {"name": name, "link": link, "builds": BUILDS, "signature": environment.signature}
        if "revived" in revive.run(remote, f"Look for the {name} that was kept", **earlier):
            return
    common = projects.project_variables(plan, name, environment.owner, stage)
    try:
        lines = projects.fetch(remote, spec, common)
        result = projects.translated(
            remote, plan, lines, spec, environment.platform, f"Environment {name}"
        )
        texts = remote.upload_texts(projects.pip_files(result, plan.settings.mirror))
        install.run(remote, f"Install {name}", texts=texts, interpreter=spec.interpreter, **common)
        for package, source in spec.builds.items():
            build.run(
                remote, f"Build {package}", **_build_variables(plan, environment, source), **common
            )
        log = switch.run(
            remote,
            f"Switch to the new {name}",
            link=link,
            signature=environment.signature,
            expected=_expected(environment, result),
            works_in_copy=bool(spec.git or spec.jupyter),
            **common,
        )
    except (Failure, InputError):
        with suppress(Failure):
            discard.run(remote, f"Discard the new {name}", link=link, **common)
        raise
    for line in (line for line in log.splitlines() if line.startswith("warning: ")):
        remote.host.log(line, logger.warning)


def _expected(environment: EnvironmentTarget, result: Translation) -> list[str]:
    return list(dict.fromkeys([*result.versions, *result.names, *environment.spec.builds]))


def _build_variables(
    plan: Plan, environment: EnvironmentTarget, source: SourceBuild
) -> dict[str, Value]:
    home, gfx = plan.target.release.prefix, environment.platform.gfx
    # Each build system has a name of its own for the targets.
    lists = ("PYTORCH_ROCM_ARCH", "GPU_ARCHS", "GPU_TARGETS", "AMDGPU_TARGETS", "BNB_ROCM_ARCH")
    variables = {"ROCM_HOME": home, "HCC_AMDGPU_TARGET": ",".join(gfx)}
    # Under ROCM_PATH=/usr the OS's own clang no longer finds its device libraries.
    variables |= {"ROCM_PATH": home} if plan.target.prefix else {}
    variables |= dict.fromkeys(lists, ";".join(gfx)) | source.variables
    return {
        "git": source.git,
        "revision": source.revision or "",
        "key": projects.source_key(source.git, source.revision),
        "directory": source.directory,
        "hipify": source.hipify,
        "prepare": source.prepare or "",
        "rocm_bin": f"{home}/bin",
        "variables": [f"{name}={value}" for name, value in variables.items()],
    }
