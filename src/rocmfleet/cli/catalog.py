from itertools import groupby

import click

from rocmfleet.catalog import Catalog, load_catalog
from rocmfleet.cli.common import json_option, print_json, print_table


@click.command()
@click.option(
    "--catalog", "site_file", metavar="FILE", help="A site's own rows, as in rocm_catalog."
)
@json_option
def catalog(site_file: str | None, as_json: bool) -> None:
    """Show the releases, what each GPU target can run, and the use cases."""
    known = load_catalog(site_file)
    if as_json:
        print_json(known.model_dump(mode="json"))
        return
    print_table(("Release", "Route", "Ubuntu (kernels)", "Driver", "Driver runs"), _releases(known))
    click.echo()
    print_table(("Target", "Supported by AMD", "Works", "Unknown", "Broken"), _targets(known))
    click.echo("`rocmfleet explain` adds the faults and rebuilds of old GPUs.\n")
    print_table(
        ("Use case", "Routes", "Brings"),
        (
            (name, ", ".join(dict.fromkeys(row.route for row in case.packages)), case.about)
            for name, case in known.usecases.items()
        ),
    )


def _releases(known: Catalog) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for release in reversed(known.newest_first):
        systems = [
            (known.systems[name].version if name in known.systems else name)
            + (f" ({', '.join(kernels)})" if kernels else "")
            for name, kernels in release.ubuntu.items()
        ]
        window = known.driver_windows.get(".".join((release.driver or "").split(".")[:2]))
        rows.append(
            (
                release.version + (" preview" if release.preview else ""),
                release.route if release.apt_url else "no repository",
                ", ".join(systems + ([] if release.ubuntu_complete else ["perhaps more"])),
                release.driver or "",
                f"{window.since} to {window.until}" if window else "",
            )
        )
    return rows


def _targets(known: Catalog) -> list[tuple[str, ...]]:
    versions = [row.version for row in reversed(known.newest_first) if not row.preview]
    rows: list[tuple[str, ...]] = []
    for gfx in sorted(known.targets, key=lambda name: int(name[3:], 16)):
        spans: dict[str, list[str]] = {"supported": [], "works": [], "unknown": [], "broken": []}
        statuses = {version: known.support(gfx, version).status for version in versions}
        for status, run in groupby(versions, statuses.__getitem__):
            first, *rest = run
            spans[status].append(f"{first} to {rest[-1]}" if rest else first)
        rows.append((gfx, *(", ".join(found) for found in spans.values())))
    return rows
