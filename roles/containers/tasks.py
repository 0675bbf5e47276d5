"""Docker images with a project built in, their launchers, and their services."""

import hashlib
import json
import secrets
import shlex
from contextlib import suppress
from functools import partial

from pyinfra import logger

from rocmfleet import paths
from rocmfleet.errors import Failure
from rocmfleet.ops import Remote, Script, Templates, call, own_file, projects, role
from rocmfleet.plan import Plan
from rocmfleet.requirements.wheels import Platform
from rocmfleet.resolve.target import ContainerTarget
from rocmfleet.resolve.workloads import image_findings
from rocmfleet.shell import resource

HOURS = 3600
JUPYTER_PORT = 8888

templates = Templates(__package__)
pull = Script(__package__, "pull.sh", deadline=6 * HOURS, uses_projects=True)
build = Script(__package__, "build.sh", deadline=12 * HOURS, uses_projects=True)
remove = Script(__package__, "remove.sh", uses_projects=True)


@role("Containers")
def containers(plan: Plan) -> None:
    """Apply rocm_containers, and remove those no longer named. Docker's own settings stay.

    from rocmfleet.roles.containers import containers
    containers()
    """
    wanted = {container.name for container in plan.target.containers}
    for name in sorted({row[0] for row in plan.state.ledger.rows("image")} - wanted):
        projects.no_service(plan, name)
        own_file(plan, "", paths.LAUNCHERS + name, None)
        remove.add(f"Remove the container {name}", name=name, projects=paths.PROJECTS)
    for container in plan.target.containers:
        name, spec = container.name, container.spec
        renew = name in plan.changes.renewed_workloads
        if renew:
            call(
                f"Make the image {name} from {spec.image}",
                partial(_renew, plan, container),
                20 * HOURS,
            )
        launcher = paths.LAUNCHERS + name
        changed = own_file(plan, f"Write {launcher}", launcher, _launcher(plan, container), "755")
        if spec.jupyter or spec.command:
            _service(plan, container, renew or changed)
        else:
            projects.no_service(plan, name)


def _launcher(plan: Plan, container: ContainerTarget) -> str:
    spec, name = container.spec, container.name
    # By number: inside the image the names mean other groups, or none.
    groups = [plan.state.group_ids.get(group) for group in ("video", "render")]
    options = [
        *(f"--group-add={gid}" for gid in (*groups, plan.target.access_gid) if gid is not None),
        *(f"--env={key}={value}" for key, value in plan.target.variables.items()),
        *(f"--volume={volume}" for volume in spec.volumes),
        *(["--network=host"] if spec.host_network else []),
        *(["--cap-add=SYS_PTRACE"] if spec.ptrace else []),
        *(["--security-opt=seccomp=unconfined"] if spec.unconfined else []),
    ]
    if spec.git or spec.jupyter:
        options += [f"--volume={paths.PROJECTS}/{name}:/workspace", "--workdir=/workspace"]
    published = spec.jupyter and not spec.host_network
    service = [f"--name=rocmfleet-{name}", "--env=JUPYTER_TOKEN"]
    service += [f"--publish=127.0.0.1:{spec.port}:{JUPYTER_PORT}"] if published else []
    return templates.render(
        "launcher.sh.j2",
        name=name,
        options=list(map(shlex.quote, options)),
        service=shlex.join(service),
    )


def _service(plan: Plan, container: ContainerTarget, restart: bool) -> None:
    spec = container.spec
    # Inside its own network it has to listen on all addresses; Docker publishes it on loopback.
    address = ("127.0.0.1", spec.port) if spec.host_network else ("0.0.0.0", JUPYTER_PORT)
    command = ["python3", *projects.jupyter_command(*address)] if spec.jupyter else [*spec.command]
    launch = [paths.LAUNCHERS + container.name, "--service", *command]
    projects.service(
        plan,
        container.name,
        container.owner,
        restart,
        docker=True,
        user=None,
        variables={"SUDO_USER": container.owner.replace("\\", "\\\\")},
        command=projects.exec_line(launch),
    )


def _renew(plan: Plan, container: ContainerTarget, remote: Remote) -> None:
    name, spec = container.name, container.spec
    stage = f"/var/cache/rocmfleet/contexts/{name}.{secrets.token_hex(4)}"
    common = projects.project_variables(plan, name, container.owner, stage)
    try:
        lines = projects.fetch(remote, spec, common)
        survey = resource(__package__, "survey.sh")
        answer = pull.run(remote, f"Pull {spec.image}", image=spec.image, survey=survey, **common)
        image = _read_survey(answer)
        for finding in image_findings(plan.catalog, plan.target, spec.image, image.get("rocm")):
            if finding not in plan.findings:
                remote.host.log(f"warning: {finding}", logger.warning)
        texts = {}
        if spec.adds_to_image:
            platform = _platform(plan, container, image)
            result = projects.translated(remote, plan, lines, spec, platform, f"Container {name}")
            # No mirror has these wheels: only the pulled image tells which it needs.
            texts = projects.pip_files(result)
            texts["Dockerfile"] = templates.render(
                "Dockerfile.j2",
                name=name,
                project=bool(spec.git),
                own_venv=image.get("isolated") != "True",
                user=image.get("user"),
                locked=result.hashed,
            )
        log = build.run(
            remote,
            f"Build the image {name}",
            texts=remote.upload_texts(texts) if texts else "",
            inputs=hashlib.sha256(json.dumps(texts).encode()).hexdigest(),
            signature=container.signature,
            works_in_copy=bool(spec.git or spec.jupyter),
            **common,
        )
    finally:
        with suppress(Failure):
            remote.run(shlex.join(["rm", "-rf", stage]), 600)
    for line in (line for line in log.splitlines() if line.startswith("warning: ")):
        remote.host.log(line, logger.warning)


def _read_survey(answer: str) -> dict[str, str]:
    rows = (line.split() for line in answer.splitlines())
    return {row[1]: row[2] for row in rows if len(row) == 3 and row[0] == "survey"}


def _platform(plan: Plan, container: ContainerTarget, image: dict[str, str]) -> Platform:
    if "python" not in image:
        raise Failure(
            f"{container.spec.image} has no python3, so nothing can be added to it. Take another."
        )
    release = plan.catalog.release(image.get("rocm", "")) or plan.target.release
    present = {
        key.removeprefix("has:"): value for key, value in image.items() if key.startswith("has:")
    }
    return Platform(plan.catalog, release, container.gfx, image["python"], present)
