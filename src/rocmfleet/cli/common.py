"""Options and output that several commands share."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rocmfleet.errors import InputError
from rocmfleet.findings import Finding
from rocmfleet.shell import printable

if TYPE_CHECKING:
    from rich.text import Text

inventory_argument = click.argument("path", metavar="INV", type=click.Path(path_type=Path))
limit_option = click.option(
    "--limit", "limits", multiple=True, help="Only these hosts, groups or patterns."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
catalog_option = click.option(
    "--catalog", "site_file", metavar="FILE", help="A site's own rows, as in rocm_catalog."
)
existing_file = click.Path(exists=True, dir_okay=False, resolve_path=True)
deploy_option = click.option(
    "--deploy", "deploy_file", type=existing_file, help="A deploy file of the site's own."
)
junit_option = click.option(
    "--junit", type=click.File("wb", lazy=False), help="Write JUnit XML to this file too."
)
parallel_option = click.option(
    "--parallel", type=click.IntRange(1), default=40, show_default=True, help="Hosts at once."
)

_COLOURS = {"refuse": "red", "warn": "yellow", "note": "blue"}


def python_option(text: str) -> str:
    if not (match := re.fullmatch(r"(?:python)?(3\.\d+)(\.\d+)?", text)):
        raise InputError(f"--python {text}: give a version such as 3.10.")
    return match[1]


def some_of(names: list[str]) -> str:
    return (
        ", ".join(names) if len(names) <= 3 else f"{', '.join(names[:2])} and {len(names) - 2} more"
    )


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def print_table(headings: Iterable[str], rows: Iterable[Iterable["str | Text"]]) -> None:
    # Here, since `explain` has no table and has to start quickly.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        # Text, so that brackets in a cell are never read as markup.
        table.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 160
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_finding(finding: Finding, err: bool = False) -> None:
    click.echo(
        f"{click.style(finding.severity, _COLOURS[finding.severity])}: {printable(str(finding))}",
        err=err,
    )
