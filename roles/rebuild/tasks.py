"""Rebuilds a library for an old GPU, once for the fleet, and puts it in place of AMD's."""

import re
import shlex
from functools import partial

from rocmfleet import paths
from rocmfleet.errors import Failure
from rocmfleet.ops import Remote, Script, call, role
from rocmfleet.plan import Plan
from rocmfleet.resolve.rebuilds import is_due, wanted
from rocmfleet.resolve.target import Rebuild
from rocmfleet.roles.rebuild.artifacts import Artifact, obtain
from rocmfleet.shell import Value, bash, resource
from rocmfleet.versions import upstream

DIGEST_OF_ORIGINAL = 'sha256sum <"$(dpkg-divert --truename "$LIBRARY")"'
DIGEST_IF_WHOLE = 'sha256sum --check --status "$ARCHIVE.sha256" && cat "$ARCHIVE.sha256"; echo'

prepare = Script(__package__, "prepare.sh", deadline=2 * 3600, uses_apt=True)
replace = Script(__package__, "replace.sh", deadline=3600)


@role("Rebuild")
def rebuild(plan: Plan) -> None:
    """Apply rocm_rebuild, and give AMD's library back where a rebuild is no longer wanted.

    from rocmfleet.roles.rebuild import rebuild
    rebuild()
    """
    state, planned = plan.state, plan.target.rebuilds
    kept = {(job.library, job.release.version) for job in planned if wanted(job, state)}
    for library, release in sorted({row[:2] for row in state.ledger.rows("replaced")} - kept):
        name = f"Take the rebuilt {library} out of ROCm {release}"
        replace.add(name, library=library, release=release, archive="")
    for job in sorted(planned, key=str):
        deadline = (job.recipe.hours + 4) * 3600
        if job in plan.changes.rebuilds:
            call(f"Rebuild {job}", partial(_rebuild, plan, job), deadline)
        elif plan.changes.missing and not job.forced:
            call(f"Rebuild {job} if AMD's lacks it", partial(_rebuild, plan, job), deadline)


def _rebuild(plan: Plan, job: Rebuild, remote: Remote) -> None:
    # Only now is AMD's library certain to be there.
    state = remote.probe(plan.settings)
    library = state.libraries.get((job.release.prefix, job.recipe.file))
    if not library:
        raise Failure(f"{job.release.prefix} has no {job.recipe.file}. Check rocm_usecases.")
    if not is_due(job, state):
        remote.host.log(f"{library.path} has code for {', '.join(job.targets)}: nothing to build.")
        return
    # Hosts share a build only if they have the very same library from AMD, and the same libc.
    original = remote.run(bash(DIGEST_OF_ORIGINAL, {"library": library.path}), 600)
    libc = upstream(state.packages["libc6"].version)
    name = f"{job.library}-{job.release.version}-{job.signature}-{original.split()[-2][:16]}-{libc}"
    artifact, own_copy = Artifact(plan.settings.cache, name), f"{paths.REBUILT}/{name}.tar.gz"
    # A host that has had this very build needs neither a compiler nor this controller's cache.
    if not (digest := _digest_on_host(remote, own_copy)):
        obtain(
            artifact,
            remote,
            partial(prepare.run, remote, "Install the build tools", **_tools(job)),
            partial(_build, job, remote),
        )
    replace.run(
        remote,
        f"Install {job}",
        archive=own_copy if digest else remote.upload(str(artifact.path)),
        own_copy=own_copy,
        digest=digest or artifact.digest or "",
        path_of_library=library.path,
        signature=job.signature,
        **_common(job),
    )


def _digest_on_host(remote: Remote, archive: str) -> str | None:
    found = re.search(
        r"\b[0-9a-f]{64}\b", remote.run(bash(DIGEST_IF_WHOLE, {"archive": archive}), 600)
    )
    return found[0] if found else None


def _tools(job: Rebuild) -> dict[str, Value]:
    return {"tools": [*job.recipe.packages, job.compiler_package]}


def _common(job: Rebuild) -> dict[str, Value]:
    return {
        "library": job.library,
        "release": job.release.version,
        "prefix": job.release.prefix,
        "file": job.recipe.file,
        "kernels_folder": job.recipe.kernels_folder or "",
        "targets": job.targets,
        "gpu_targets": resource("rocmfleet.probe", "gpu_targets.py"),
    }


def _build(job: Rebuild, remote: Remote, destination: str) -> str:
    """Build on this host, fetch the result to `destination`, and return the commit built."""
    build, result = job.build, f"/var/cache/rocmfleet/builds/{job.library}-{job.signature}.tar.gz"
    names = ";".join(build.target_names.get(gfx, gfx) for gfx in job.targets)
    remote.host.log(f"Building {job} here, for every host that needs it.")
    log = Script(__package__, "build.sh", deadline=job.recipe.hours * 3600).run(
        remote,
        f"Build {job}",
        result=result,
        compile=resource(__package__, "scripts/compile.sh"),
        git=build.git,
        revisions=job.revisions,
        directory=build.directory,
        options=[f"-D{build.targets_option}={names}", *build.options],
        delete=[build.delete[gfx] for gfx in job.targets if gfx in build.delete],
        cmake_minimum=build.cmake_minimum,
        **_common(job),
    )
    remote.download(result, destination)
    remote.run(shlex.join(["rm", "-f", result, f"{result}.commit"]))
    return log.split()[-1]
