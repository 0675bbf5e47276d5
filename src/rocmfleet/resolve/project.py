"""A project's requirements for a release and its GPUs, with no host to ask."""

from dataclasses import replace

from rocmfleet.catalog import Catalog
from rocmfleet.catalog.model import Release
from rocmfleet.findings import warn
from rocmfleet.probe import HostState
from rocmfleet.requirements.reader import Line
from rocmfleet.requirements.translate import translate
from rocmfleet.requirements.translation import Translation
from rocmfleet.requirements.wheels import Platform
from rocmfleet.resolve.cards import all_cards, compute_cards
from rocmfleet.resolve.request import Request
from rocmfleet.resolve.suitability import fault_findings, gpu_findings
from rocmfleet.settings import Settings

ELSEWHERE = "`rocmfleet explain` names a release that suits."


def resolve_project(
    lines: tuple[Line, ...], settings: Settings, catalog: Catalog, release: Release, python: str
) -> Translation:
    (environment,), nowhere = settings.environments.values(), HostState("ubuntu", "", "")
    cards = compute_cards(all_cards(settings, nowhere, catalog))
    request = Request(settings, nowhere, catalog, cards)
    platform = Platform(catalog, release, request.wheel_targets(release), python)
    result = translate(lines, environment, platform, "--framework")
    judged = gpu_findings(request, release)
    result.findings[:0] = [
        *(replace(found, fix=ELSEWHERE) for found in judged if found.severity == "refuse"),
        # No refusal, since the host may have had the library rebuilt.
        *(warn(found.code, found.message, ELSEWHERE) for found in fault_findings(request, release)),
    ]
    return result
