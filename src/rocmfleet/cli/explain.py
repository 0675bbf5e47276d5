import re
import sys
from dataclasses import asdict
from typing import Any

import click

from rocmfleet import yamlfile
from rocmfleet.catalog import load_catalog
from rocmfleet.cli.common import json_option, print_finding, print_json, python_option
from rocmfleet.errors import InputError
from rocmfleet.probe import HostState
from rocmfleet.resolve import Resolution, resolve
from rocmfleet.resolve.rebuilds import wanted
from rocmfleet.settings import read_settings
from rocmfleet.shell import plain


@click.command()
@click.option(
    "--gpu", "gpus", multiple=True, help="A PCI id, gfx name or product name. Repeatable."
)
@click.option(
    "--os", "system", required=True, help="An Ubuntu release such as 22.04, or debian-12."
)
@click.option("--kernel", help="Such as 6.8 or 6.8.0-41-generic. Unset, the kernel is not judged.")
@click.option("--python", help="Such as 3.10. Unset, it is the OS's own.")
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="A rocm_* setting.")
@json_option
def explain(
    gpus: tuple[str, ...],
    system: str,
    kernel: str | None,
    python: str | None,
    assignments: tuple[str, ...],
    as_json: bool,
) -> None:
    """Show what a fresh host with these GPUs and this OS would get, and why. Needs no host."""
    settings = read_settings(dict(map(_assignment, assignments)), "--set ".__add__)
    catalog = load_catalog(settings.catalog)
    codename, row = catalog.system(system)
    if kernel and not re.match(r"\d+\.\d+", kernel):
        raise InputError(f"--kernel {kernel}: give a version, such as 6.8 or 6.8.0-41-generic.")
    pythons = {"/usr/bin/python3": python_option(python)} if python else {}
    state = HostState(
        row.id, row.version, codename, kernel=kernel, next_kernel=kernel, pythons=pythons
    )
    resolution = resolve(settings.model_copy(update={"gpus": gpus + settings.gpus}), state, catalog)
    answer = plain(_answer(resolution, state, settings.mirror))
    if as_json:
        print_json(answer)
    else:
        _print(answer, resolution)
    sys.exit(0 if answer["ok"] else 1)


def _assignment(text: str) -> tuple[str, Any]:
    key, found, value = text.partition("=")
    if not found or not key.startswith("rocm"):
        raise InputError(f"--set {text}: write a setting and its value, as in rocm_release=6.2.4.")
    return key, yamlfile.load_text(value, f"--set {key}")


def _answer(resolution: Resolution, state: HostState, mirror: str | None) -> dict[str, Any]:
    target = resolution.target
    driver, rebuilds = (target.driver, target.rebuilds) if target else (None, ())
    translations = (
        [own.translation.through(mirror) for own in target.environments] if target else []
    )
    installer = target.installer if target else None
    return {
        "ok": not resolution.refusals,
        "gfx": sorted({card.gfx for card in resolution.cards if card.gfx}),
        "release": target.release.version if target else None,
        "route": target.release.route if target else None,
        "driver": target.driver_name if target else None,
        "installer_url": driver.installer_url if driver else installer.url if installer else None,
        "apt_sources": [source.line for source in target.sources] if target else [],
        "packages": list(target.packages) if target else [],
        "variables": target.variables if target else {},
        "rebuilds": sorted({job.library for job in rebuilds if wanted(job, state)}),
        "wheels": list(dict.fromkeys(pin for own in translations for pin in own.pins)),
        "indexes": list(dict.fromkeys(url for own in translations for url in own.indexes)),
        "findings": [asdict(finding) for finding in resolution.findings],
    }


def _print(answer: dict[str, Any], resolution: Resolution) -> None:
    target = resolution.target
    if target and answer["ok"]:
        rows = {
            "GPUs": [str(card) for card in target.cards],
            "Release": [f"{s.release.version} ({s.release.route})" for s in target.stacks],
            "Driver": [f"{target.driver.name} (DKMS)" if target.driver else "the kernel's own"],
            "Installer": [target.installer.url, " ".join(target.installer.arguments)]
            if target.installer
            else [],
            "Sources": answer["apt_sources"],
            "Packages": [" ".join(answer["packages"])],
            "Variables": [f"{name}={value}" for name, value in target.variables.items()],
            "Rebuilds": answer["rebuilds"],
            "Wheels": answer["wheels"],
            "Indexes": answer["indexes"],
        }
        for heading, lines in rows.items():
            for index, line in enumerate(lines):
                click.echo(f"{'' if index else heading:<11}{line}")
        click.echo(nl=bool(resolution.findings))
    for finding in resolution.findings:
        print_finding(finding)
