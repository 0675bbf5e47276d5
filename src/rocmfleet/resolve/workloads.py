"""Environments and containers: what each gets, and whether the host has that already."""

import hashlib
import re
from collections.abc import Iterator

from packaging.version import Version

from rocmfleet.catalog import Catalog
from rocmfleet.catalog.model import Release
from rocmfleet.findings import Finding, refuse, warn
from rocmfleet.probe import HostState
from rocmfleet.requirements.translate import refusals_in_any_image, translate
from rocmfleet.requirements.translation import Translation
from rocmfleet.requirements.wheels import Platform
from rocmfleet.resolve.request import Request
from rocmfleet.resolve.target import ContainerTarget, EnvironmentTarget, Target
from rocmfleet.settings.workloads import Environment, Workload
from rocmfleet.versions import series

# What a service or launcher takes up, with no need to build anything again.
RUNTIME_FIELDS = {"port", "command", "volumes", "host_network", "ptrace", "unconfined"}


def python_version(request: Request, environment: Environment) -> str | None:
    if environment.python and not environment.python.startswith("/"):
        return environment.python
    system = request.catalog.systems.get(request.state.codename)
    assumed = system.python if system and not environment.python else None
    return request.state.pythons.get(environment.interpreter, assumed)


def translations(request: Request, release: Release) -> Iterator[tuple[str, Platform, Translation]]:
    """As far as the settings tell. A git project's own file is translated once it is fetched."""
    for name, environment in request.settings.all_environments.items():
        if python := python_version(request, environment):
            targets, codename = request.wheel_targets(release), request.state.codename
            platform = Platform(
                request.catalog, release, targets, python, {}, codename, not request.searching
            )
            yield (
                name,
                platform,
                translate(environment.lines, environment, platform, f"Environment {name}"),
            )


def plan_environments(
    request: Request, release: Release, users: tuple[str, ...], findings: list[Finding]
) -> tuple[EnvironmentTarget, ...]:
    planned = []
    for name, platform, translation in translations(request, release):
        spec = request.settings.all_environments[name]
        built_for = (release.version, platform.gfx) if spec.builds or spec.git else ()
        texts = (translation.options, translation.pins, translation.lines, translation.constraints)
        signature = _signature(
            spec, platform.python, texts, translation.project_constraints, built_for
        )
        owner = _owner(request, "environment", name, spec, users)
        planned.append(EnvironmentTarget(name, spec, owner, signature, platform, translation))
    for name, spec in request.settings.all_environments.items():
        if not python_version(request, spec):
            message = f"Environment {name}: there is no Python at {spec.interpreter}."
            findings.append(
                refuse("python-unknown", message, "Install it, or give a version as `python`.")
            )
    findings.extend(_local_paths(request))
    return tuple(planned)


def plan_containers(
    request: Request, release: Release, users: tuple[str, ...], findings: list[Finding]
) -> tuple[ContainerTarget, ...]:
    planned, targets = [], request.wheel_targets(release)
    for name, spec in sorted(request.settings.containers.items()):
        lines = [line.text for line in spec.lines]
        signature = _signature(spec, lines, targets if spec.adds_to_image else ())
        owner = _owner(request, "container", name, spec, users)
        planned.append(ContainerTarget(name, spec, owner, signature, targets))
        findings.extend(refusals_in_any_image(spec, request.catalog, release, f"Container {name}"))
    return tuple(planned)


def _signature(spec: Workload, *more: object) -> str:
    # The file's lines count, not where this controller keeps it.
    ignored = RUNTIME_FIELDS | ({"requirements"} if not spec.git else set())
    shape = spec.model_dump_json(exclude=ignored, exclude_defaults=True)
    return hashlib.sha256(repr((shape, *more)).encode()).hexdigest()[:16]


def _owner(request: Request, kind: str, name: str, spec: Workload, users: tuple[str, ...]) -> str:
    """Once made, it keeps its owner, whichever admin deploys next."""
    recorded = request.state.ledger.value("owner", kind, name)
    return spec.user or recorded or next(iter(users), request.state.login or "root")


def _local_paths(request: Request) -> Iterator[Finding]:
    for spec in request.settings.workloads.values():
        for line in (line for line in spec.lines if line.is_local):
            message = (
                f"{line.place}: {line.shown} is a path on the controller, which the host lacks."
            )
            yield refuse(
                "requirement-local", message, "Name the project by `git`, or use an address."
            )


def environment_in_place(environment: EnvironmentTarget, state: HostState) -> bool:
    ledger, name = state.ledger, environment.name
    installed = state.distributions.get(name)
    if installed is None or ledger.value("environment", name) != environment.signature:
        return False
    expected = (entry.partition("==") for entry in ledger.words("distributions", name))
    return all(
        package in installed and (not version or Version(installed[package]) == Version(version))
        for package, _, version in expected
    ) and (not environment.spec.git or state.commits.get(name) in ledger.words("commit", name))


def container_in_place(container: ContainerTarget, state: HostState) -> bool:
    recorded = state.ledger.rows("container", container.name)
    return recorded == [(container.signature, state.images.get(container.name))]


def renewed_workloads(target: Target, state: HostState, refresh: bool) -> tuple[str, ...]:
    environments = (
        own.name
        for own in target.environments
        if (refresh and (own.spec.git or own.spec.builds)) or not environment_in_place(own, state)
    )
    containers = (c.name for c in target.containers if refresh or not container_in_place(c, state))
    return (*environments, *containers)


def replaced_workloads(
    target: Target, state: HostState, renewed: tuple[str, ...]
) -> tuple[str, ...]:
    """Those that a running job may be using, and that this run would swap or remove."""
    named = {own.name for own in target.environments} | {own.name for own in target.containers}
    present = (row[0] for kind in ("environment", "container") for row in state.ledger.rows(kind))
    return tuple(name for name in present if name in renewed or name not in named)


def swapped_frameworks(target: Target, state: HostState, catalog: Catalog) -> Iterator[Finding]:
    runtime = catalog.cuda_packages["runtime"].pattern
    for own in (own for own in target.environments if not environment_in_place(own, state)):
        if cuda := sorted(filter(runtime.fullmatch, state.distributions.get(own.name, ()))):
            message = f"The environment {own.name} holds a CUDA build, with {cuda[0]}."
            yield warn(
                "cuda-build", message, "A deploy builds it afresh, and keeps this one aside."
            )


def image_release(container: ContainerTarget, state: HostState) -> str | None:
    """What the image turned out to hold, else what its tag says."""
    if state.ledger.rows("image", container.name, container.spec.image):
        return state.ledger.value("image-rocm", container.name)
    tagged = re.search(r"rocm[-_]?(\d+\.\d+(\.\d+)?)", container.spec.image.partition(":")[2])
    return tagged[1] if tagged else None


def image_findings(
    catalog: Catalog, target: Target, image: str, version: str | None
) -> Iterator[Finding]:
    release = catalog.release(version or "") or catalog.release(series(version or ""))
    if not release:
        return
    holds, fix = f"The image {image} holds ROCm {version}", "Name a tag with a release that suits."
    if target.driver and not catalog.driver_suits(target.driver.release, release):
        yield warn(
            "image-mismatch",
            f"{holds}, which AMD does not test with driver {target.driver.name}.",
            fix,
        )
    for gfx in target.gfx:
        lacking = any(
            fault.effect == "missing" and gfx in fault.gfx and fault.covers(release.version)
            for fault in catalog.faults.values()
        )
        if lacking or catalog.support(gfx, release.version).status == "broken":
            yield warn("image-mismatch", f"{holds}, which cannot run on {gfx}.", fix)
