"""What environments and containers share: a project's requirements, and a service."""

import base64
import hashlib

from pyinfra import logger

from rocmfleet import paths
from rocmfleet.errors import Failure, InputError
from rocmfleet.ops.files import own_file
from rocmfleet.ops.jobs import Script
from rocmfleet.ops.remote import Remote
from rocmfleet.plan import Plan
from rocmfleet.rendering import Templates
from rocmfleet.requirements import reader
from rocmfleet.requirements.translate import translate
from rocmfleet.requirements.translation import Translation
from rocmfleet.requirements.wheels import Platform
from rocmfleet.settings.workloads import Workload
from rocmfleet.shell import Value, bash, printable, resource

DEFAULT_REQUIREMENTS = "requirements.txt"

templates = Templates(__package__)
fetch_project = Script(__package__, "fetch_project.sh", deadline=3600, uses_projects=True)
start_service = Script(__package__, "start_service.sh")
stop_service = Script(__package__, "stop_service.sh")


def source_key(git: str, revision: str | None) -> str:
    return hashlib.sha256(f"{git} {revision}".encode()).hexdigest()[:12]


def project_variables(plan: Plan, name: str, owner: str, stage: str) -> dict[str, Value]:
    """The variables that project.sh reads. `stage` is a folder of root's for this one attempt."""
    own: dict[str, Value] = {"name": name, "owner": owner, "stage": stage}
    return own | {
        "scratch": f"{stage}/scratch",
        "projects": paths.PROJECTS,
        "refresh": plan.settings.refresh,
    }


def fetch(remote: Remote, spec: Workload, variables: dict[str, Value]) -> tuple[reader.Line, ...]:
    """Make the stage, clone the project into it, and return its requirements."""
    git, key = spec.git or "", source_key(spec.git or "", spec.revision)
    fetch_project.run(
        remote,
        f"Fetch {git or variables['name']}",
        git=git,
        revision=spec.revision or "",
        key=key,
        **variables,
    )
    if not git:
        return spec.lines

    def load(path: str) -> bytes:
        where: dict[str, Value] = {"owner": variables["owner"], "limit": reader.MAX_BYTES + 1}
        where["file"] = f"{variables['stage']}/source/{path}"
        answer = remote.run(bash(resource(__package__, "scripts/read_project_file.sh"), where))
        _, found, content = answer.partition("found:")
        if not found and (spec.requirements or path != DEFAULT_REQUIREMENTS):
            raise InputError(f"{git} has no {path}. Correct `requirements`.")
        return base64.b64decode(content)

    return reader.read(spec.requirements or DEFAULT_REQUIREMENTS, load)


def translated(
    remote: Remote,
    plan: Plan,
    lines: tuple[reader.Line, ...],
    spec: Workload,
    platform: Platform,
    owner: str,
) -> Translation:
    """Say what the plan could not yet know, and stop at a refusal before pip downloads anything."""
    result = translate(lines, spec, platform, owner)
    if result.refusals:
        raise Failure(printable("\n".join(f"refused: {finding}" for finding in result.refusals)))
    for finding in (finding for finding in result.findings if finding not in plan.findings):
        log = logger.warning if finding.severity == "warn" else logger.info
        remote.host.log(printable(f"{finding.severity}: {finding}"), log)
    return result


def pip_files(result: Translation, mirror: str | None = None) -> dict[str, str]:
    """A file with hashes goes to pip alone, since pip would want them for our lines too."""
    result = result.through(mirror)
    # pip passes over a plain HTTP address unless it is told not to.
    plain = [f"--trusted-host {mirror.split('/')[2]}"] if mirror and mirror[:5] == "http:" else []
    options = [*plain, *(option for option in result.options if option != "--require-hashes")]
    unlocked = [*result.pins, *([] if result.hashed else result.lines)]
    contents = {
        "constraints.txt": [*plain, *result.constraints],
        "project-constraints.txt": result.project_constraints,
        "requirements.txt": [*options, *unlocked] if unlocked else [],
        "locked.txt": [*result.options, *result.lines] if result.hashed else [],
    }
    return {name: "".join(f"{line}\n" for line in lines) for name, lines in contents.items()}


def unit_path(name: str) -> str:
    return f"{paths.SERVICES}{name}.service"


def service(plan: Plan, name: str, owner: str, restart: bool, **unit: object) -> None:
    """Keep a systemd service running. Jupyter's token is made on the host and never leaves it."""
    token = f"{paths.TOKENS}/{name}.env"
    text = templates.render("service.j2", name=name, token=token, **unit)
    changed = own_file(plan, f"Define the service for {name}", unit_path(name), text)
    if changed or restart or unit_path(name) not in plan.state.active_services:
        start_service.add(
            f"Start the service for {name}", unit=unit_path(name), token=token, owner=owner
        )


def no_service(plan: Plan, name: str) -> None:
    if unit_path(name) in plan.state.files:
        token = f"{paths.TOKENS}/{name}.env"
        stop_service.add(f"Remove the service for {name}", unit=unit_path(name), token=token)


def exec_line(words: list[str]) -> str:
    """Words for ExecStart, in which systemd would expand % and $."""
    escaped = (word.replace("\\", "\\\\").replace('"', '\\"') for word in words)
    return " ".join(f'"{word}"' for word in escaped).replace("%", "%%").replace("$", "$$")


def jupyter_command(address: str, port: int) -> list[str]:
    # With port_retries it would move to a port that nobody expects.
    options = [f"--ip={address}", f"--port={port}", "--ServerApp.port_retries=0"]
    return ["-m", "jupyterlab", "--no-browser", "--allow-root", *options]
