import sys
from collections import Counter
from pathlib import Path
from typing import BinaryIO

import click
from rich.text import Text

from rocmfleet.cli.common import (
    inventory_argument,
    json_option,
    junit_option,
    limit_option,
    parallel_option,
    print_json,
    print_table,
)
from rocmfleet.fleet.results import as_junit, having
from rocmfleet.fleet.verify import Report
from rocmfleet.fleet.verify import verify as verify_hosts
from rocmfleet.inventory.hosts import load_hosts


@click.command()
@inventory_argument
@limit_option
@json_option
@junit_option
@parallel_option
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
    ok = all(report.ok for report in found)
    if junit:
        junit.write(as_junit("rocmfleet verify", {own.host.name: own.results for own in found}))
    if as_json:
        print_json({"ok": ok, "hosts": {own.host.name: own.as_json() for own in found}})
    else:
        _print(found)
    sys.exit(0 if ok else 1)


def _print(found: list[Report]) -> None:
    headings = ("Host", "OS", "GPUs", "ROCm", "Driver", "Passed", "Failed", "Skipped")
    print_table(headings, map(_row, found))
    for report in found:
        for result in having(report.results, "failed"):
            click.echo(
                f"{click.style('failed', 'red')} {report.host.name} {result.name}: {result.message}"
            )
        for result in (result for result in having(report.results, "passed") if result.message):
            click.echo(f"{report.host.name} {result.name}: {result.message}")
    skipped = [result for report in found for result in having(report.results, "skipped")]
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
        *(str(len(having(report.results, status))) for status in ("passed", "failed", "skipped")),
    ]
