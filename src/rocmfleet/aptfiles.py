"""The sources and pins that a target comes to."""

from rocmfleet.aptsources import Source
from rocmfleet.rendering import Templates
from rocmfleet.resolve.target import Target

templates = Templates(__package__)


def sources_text(sources: list[Source]) -> str | None:
    return templates.render("sources.list.j2", sources=sources) if sources else None


def pins_text(target: Target, mirrored: bool) -> str | None:
    if not target.sources:
        return None
    # A mirror's host may serve Ubuntu too, so there the name in AMD's signed index counts.
    pin = "release o={}" if mirrored else 'origin "{}"'
    hosts = sorted({source.origin for source in target.sources})
    return templates.render("pins.j2", hosts=hosts, stacks=target.stacks, pin=pin.format)
