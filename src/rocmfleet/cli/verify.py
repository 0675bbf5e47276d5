import sys
from collections import Counter
from pathlib import Path
from typing import BinaryIO

import click
from rich.text import Text

from rocmfleet.cli.common import (
    inventory_argument,
    json_option,
    limit_option,
    print_json,
    print_table,
)
from rocmfleet.fleet import reports
from rocmfleet.fleet.verify import Report
from rocmfleet.fleet.verify import verify as verify_hosts
from rocmfleet.inventory.hosts import load_hosts


@click.command()
@inventory_argument
@limit_option
@json_option
@click.option(
    "--junit", type=click.File("wb", lazy=False), help="Write JUnit XML to this file too."
)
@click.option(
    "--parallel", type=click.IntRange(1), default=40, show_default=True, help="Hosts at once."
)
@click.option("--speed", is_flag=True, help="Also time a small CNN and LSTM, GPU against CPU.")
def verify(
    path: Path,
    limits: tuple[str, ...],
    as_json: bool,
    junit: BinaryIO | None,
    parallel: int,
    speed: bool,
) -> None:
    """Run each role's testinfra checks on the hosts. Exits 1 if one fails."""
    found = verify_hosts(load_hosts(path, limits), parallel, speed)
    if junit:
        junit.write(reports.as_junit(found))
    if as_json:
        print_json(reports.as_json(found))
    else:
        _print(found)
    sys.exit(0 if all(report.ok for report in found) else 1)


def _print(found: list[Report]) -> None:
    headings = ("Host", "OS", "GPUs", "ROCm", "Driver", "Passed", "Failed", "Skipped")
    print_table(headings, map(_row, found))
    for report in found:
        for result in report.having("failed"):
            click.echo(
                f"{click.style('failed', 'red')} {report.host.name} {result.name}: {result.message}"
            )
        for result in (result for result in report.having("passed") if result.message):
            click.echo(f"{report.host.name} {result.name}: {result.message}")
    skipped = [result for report in found for result in report.having("skipped")]
    if skipped:
        names = ", ".join(dict.fromkeys(result.name for result in skipped))
        click.echo(f"\nSkipped, so not proved: {names}.\nEach {skipped[0].message}.")


def _row(report: Report) -> list[str | Text]:
    about = ["?"] * 4
    if plan := report.plan:
        target, cards = plan.target, Counter(card.gfx or card.name for card in plan.target.cards)
        distro = " distro" if target.release.route == "distro" else ""
        about = [
            f"{plan.state.os_id.title()} {plan.state.os_version}",
            ", ".join(f"{count} x {gfx}" if count > 1 else gfx for gfx, count in cards.items()),
            ", ".join(stack.release.version for stack in target.stacks) + distro,
            target.driver_name,
        ]
    return [
        Text(report.host.name, "green" if report.ok else "red"),
        *about,
        *(str(len(report.having(status))) for status in ("passed", "failed", "skipped")),
    ]
