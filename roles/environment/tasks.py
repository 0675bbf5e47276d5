"""/opt/rocm, PATH, the loader's path and the GPUs' variables, for login and other shells."""

import re
from functools import partial

from rocmfleet import paths
from rocmfleet.ops import Script, Templates, own_file, role, shared_file
from rocmfleet.plan import Plan
from rocmfleet.resolve.environment import without_our_block

# What sshd gives a session where /etc/environment sets no PATH.
DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

templates = Templates(__package__)
select_release = Script(__package__, "select_release.sh")


@role("Environment")
def environment(plan: Plan) -> None:
    """Make rocm_release the one that every shell and the loader find.

    from rocmfleet.roles.environment import environment
    environment()
    """
    prefix, variables, folders = plan.target.prefix, session_variables(plan), _bin_folders(plan)
    cache = plan.settings.miopen_cache if plan.target.stacks else None
    profile = templates.render("profile.sh.j2", variables=variables, folders=folders, cache=cache)
    own_file(plan, "Set up login shells", paths.PROFILE, profile if variables or cache else None)
    name = f"Set up other sessions in {paths.ENVIRONMENT}"
    shared_file(plan, name, paths.ENVIRONMENT, partial(_pam_file, plan))
    loader = templates.render("ld.conf.j2", prefix=prefix) if prefix else None
    changed = own_file(plan, f"Add {prefix} to the loader's path", paths.LOADER, loader)
    astray = any(plan.state.links.get(link) != goal for link, goal in links(plan).items())
    if changed or (
        prefix and (astray or plan.changes.missing or prefix not in plan.state.loader_prefixes)
    ):
        name = f"Point /opt/rocm and the loader at {prefix}" if prefix else "Clear /opt/rocm"
        select_release.add(name, prefix=prefix or "")


def links(plan: Plan) -> dict[str, str]:
    if not (prefix := plan.target.prefix):
        return {}
    if plan.target.release.route == "amdrocm":
        return {"/opt/rocm/core": prefix, "/opt/rocm/bin": f"{prefix}/bin"}
    return {"/opt/rocm": prefix}


def session_variables(plan: Plan) -> dict[str, str]:
    # The first link leads to the release's whole tree, on every route.
    home = next(iter(links(plan)), None)
    return ({"ROCM_PATH": home} if home else {}) | plan.target.variables


def _bin_folders(plan: Plan) -> list[str]:
    # Old releases keep clinfo apart.
    classic = ["/opt/rocm/opencl/bin"] if "/opt/rocm" in links(plan) else []
    return ["/opt/rocm/bin", *classic] if plan.target.prefix else []


def _pam_file(plan: Plan, current: str) -> str:
    """The admin's lines with our block after them. PAM expands no variable, so it repeats PATH."""
    theirs, variables = without_our_block(current), session_variables(plan)
    if not variables:
        return theirs
    if folders := _bin_folders(plan):
        set_paths = re.findall(r"""^\s*(?:export +)?PATH=["']?([^"'\s]*)""", theirs, re.MULTILINE)
        rest = (set_paths[-1] if set_paths else DEFAULT_PATH).split(":")
        variables = variables | {"PATH": ":".join(dict.fromkeys([*folders, *rest]))}
    newline = "\n" if theirs and not theirs.endswith("\n") else ""
    return theirs + newline + templates.render("environment.j2", variables=variables)
