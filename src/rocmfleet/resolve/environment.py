"""The variables that a host's GPUs need."""

import re

from rocmfleet.catalog.model import Feature, Release
from rocmfleet.findings import Finding, warn
from rocmfleet.resolve.request import Request
from rocmfleet.versions import gfx_of_override

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


def without_our_block(environment_file: str) -> str:
    return re.sub(r"(?ms)^# BEGIN rocmfleet.*?^# END rocmfleet\n?", "", environment_file)


def gpu_variables(request: Request, release: Release, findings: list[Finding]) -> dict[str, str]:
    rows = [request.catalog.targets.get(gfx) for gfx in sorted(request.card_by_gfx)]
    variables = {
        variable.name: variable.value
        for row in rows
        for variable in (row.variables if row else ())
        if variable.covers(release.version) and _has(request, release, variable.needs)
    }
    if override := _override(request, release, findings):
        variables[OVERRIDE] = override
    return variables


def _has(request: Request, release: Release, feature: Feature) -> bool:
    # An OS's own use cases hold less than AMD's: OpenCL comes only when asked for by name.
    return feature in request.usecases if release.route == "distro" else request.provides(feature)


def _override(request: Request, release: Release, findings: list[Finding]) -> str | None:
    """The variable applies to every GPU, so all must either need this value or be that target."""
    needs = {
        card: request.catalog.support(card.gfx or "", release.version).override
        for card in request.cards
    }
    needy = next((card for card, version in needs.items() if version), None)
    if not needy or not (version := needs[needy]):
        return None
    harmed = [c for c, own in needs.items() if own != version and c.gfx != gfx_of_override(version)]
    if not harmed:
        return version
    findings.append(
        warn(
            "override-conflict",
            f"The {needy} needs {OVERRIDE}={version}, which would break the {harmed[0]}, "
            "so it is not set.",
            "Set it per program, with ROCR_VISIBLE_DEVICES, or use ROCm 7.14 or later.",
        )
    )
    return None
