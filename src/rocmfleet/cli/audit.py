import sys
from collections import Counter
from pathlib import Path

import click
from rich.text import Text

from rocmfleet.audit import fleet
from rocmfleet.audit.files import as_html, as_prometheus, write_whole
from rocmfleet.audit.hosts import HostAudit, audit_host
from rocmfleet.cli.common import (
    inventory_argument,
    json_option,
    limit_option,
    parallel_option,
    print_json,
    print_table,
    some_of,
)
from rocmfleet.errors import InputError
from rocmfleet.findings import NO_FIX
from rocmfleet.fleet.drift import role_functions
from rocmfleet.inventory.hosts import load_hosts
from rocmfleet.parallel import in_parallel

KINDS_SHOWN, VARIANTS_SHOWN = 20, 3
COLOURS = {"refuse": "red", "drift": "magenta", "warn": "yellow", "note": "blue"}
report_file = click.Path(dir_okay=False, path_type=Path)


@click.command()
@inventory_argument
@limit_option
@json_option
@click.option("--prometheus", type=report_file, help="Write metrics to this text file too.")
@click.option("--html", type=report_file, help="Write a self-contained page to this file too.")
@click.option("--all", "everything", is_flag=True, help="Shorten no list, and show notes.")
@parallel_option
def audit(
    path: Path,
    limits: tuple[str, ...],
    as_json: bool,
    prometheus: Path | None,
    html: Path | None,
    everything: bool,
    parallel: int,
) -> None:
    """Report the hosts' state, drift and findings. Changes nothing. Exits 1 on drift."""
    for file in (file for file in (prometheus, html) if file and not file.parent.is_dir()):
        raise InputError(f"{file}: there is no such folder. Create it, or name another.")
    role_functions()
    audits = in_parallel(audit_host, load_hosts(path, limits), parallel)
    fleet.mark_outliers(audits)
    ok = all(own.ok for own in audits)
    if as_json:
        print_json({"ok": ok, "hosts": {own.name: own.as_json() for own in audits}})
    else:
        print_audit(audits, everything)
    if prometheus:
        write_whole(prometheus, as_prometheus(audits))
    if html:
        write_whole(html, as_html(audits))
    sys.exit(0 if ok else 1)


def print_audit(audits: list[HostAudit], everything: bool) -> None:
    names = ", ".join if everything else some_of
    kinds = fleet.kinds(audits)
    shown = kinds if everything else kinds[:KINDS_SHOWN]
    print_table(
        ("Hosts", *fleet.HEADINGS),
        (
            (names(hosts), *row[:-1], Text(row[-1], "green" if row[-1] == "ok" else "red"))
            for row, hosts in shown
        ),
    )
    if rest := kinds[len(shown) :]:
        click.echo(f"... and {len(rest)} more kinds. --all shows them.")
    for cause in (c for c in fleet.causes(audits) if everything or c.severity != "note"):
        _print_cause(cause, everything)
    counts = Counter(own.status for own in audits).most_common()
    click.echo(f"\n{', '.join(f'{count} {status}' for status, count in counts)}.")


def _print_cause(cause: fleet.Cause, everything: bool) -> None:
    label = "drift" if cause.code == "drift" else f"{cause.severity} {cause.code}"
    count, names = len(cause.hosts), ", ".join if everything else some_of
    click.secho(f"\n{label}, on {count} host{'s' * (count > 1)}", fg=COLOURS[cause.severity])
    shown = cause.variants if everything else cause.variants[:VARIANTS_SHOWN]
    for index, (message, fix, hosts) in enumerate(shown):
        click.echo(f"  {names(hosts)}: {message}")
        if fix != NO_FIX and fix not in (later[1] for later in shown[index + 1 : index + 2]):
            click.echo(f"    Fix: {fix}")
    if rest := cause.variants[len(shown) :]:
        click.echo(f"  ... and {len(rest)} more. --all shows them.")
