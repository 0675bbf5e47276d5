"""The plan and the result of an upgrade or a rollback, for people and as JSON."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import click

from rocmfleet.cli.common import print_table, some_of
from rocmfleet.resolve.upgrades import to_record
from rocmfleet.shell import printable
from rocmfleet.upgrade.journal import Journal
from rocmfleet.upgrade.planning import Move

OUTCOMES = {
    "done": "done",
    "rolled-back": "failed, and is back on its earlier release",
    "broken": "failed, and needs a person",
    "untouched": "failed before any change",
    "waiting": "not done",
    "refused": "refused",
    "unreachable": "unreachable",
    "unchanged": "nothing to do",
}


def outcome_of(move: Move, journal: Journal) -> str:
    if (progress := journal.stored.hosts.get(move.name)) and progress.outcome:
        return progress.outcome
    if move.refusals:
        return "unreachable" if move.unreachable else "refused"
    return "waiting" if move.moves else "unchanged"


def as_json(moves: list[Move], journal: Journal) -> dict[str, Any]:
    def of_host(move: Move) -> dict[str, Any]:
        progress, log = journal.stored.hosts.get(move.name), journal.logs / f"{move.name}.log"
        return {
            "from": move.start.release if move.start else None,
            "to": move.plan.target.release_name if move.plan else None,
            "download_bytes": move.download_bytes,
            "reboot": bool(move.plan and move.plan.changes.reboot_reasons),
            "wave": move.wave,
            "canary": move.canary,
            "findings": [asdict(found) for found in move.findings],
            "outcome": outcome_of(move, journal),
            "reason": progress.reason if progress else "",
            "left_drained": bool(progress and progress.drained),
            "log": str(log) if log.exists() else None,
        }

    return {move.name: of_host(move) for move in moves}


def print_plan(moves: list[Move], journal: Journal) -> None:
    if journal.resumed:
        click.echo(f"Carrying on with the {journal.stored.action} that was stopped.\n")
    rows = defaultdict(list)
    for move in sorted((move for move in moves if move.moves), key=lambda own: own.wave or 0):
        rows[_row(move)].append(move.name)
    if rows:
        print_table(
            ("Wave", "Hosts", "From", "To", "Download", "Reboot"),
            ((wave, ", ".join(names), *rest) for (wave, *rest), names in rows.items()),
        )
    if idle := [move.name for move in moves if outcome_of(move, journal) == "unchanged"]:
        click.echo(f"Nothing to do on {some_of(idle)}.")
    said = defaultdict(list)
    for move in moves:
        for found in move.findings:
            said[found.severity, printable(str(found))].append(move.name)
    for (severity, text), names in sorted(said.items()):
        label = click.style(
            *(("refused", "red") if severity == "refuse" else ("warning", "yellow"))
        )
        click.echo(f"{label}: {(', '.join if severity == 'refuse' else some_of)(names)}: {text}")


def _row(move: Move) -> tuple[str, ...]:
    size, plan = move.download_bytes, move.plan
    return (
        f"{move.wave}{' canary' * move.canary}",
        str(move.start or "?"),
        str(to_record(plan.settings, plan.target)) if plan else "?",
        "?"
        if size is None
        else f"{size / 10**9:.1f} GB"
        if size > 10**9
        else f"{size / 10**6:.1f} MB",
        "yes" if plan and plan.changes.reboot_reasons else "no",
    )


def print_result(moves: list[Move], journal: Journal, stopped: str | None) -> None:
    click.echo()
    for outcome, words in OUTCOMES.items():
        names = [move.name for move in moves if outcome_of(move, journal) == outcome]
        if outcome in ("rolled-back", "broken", "untouched"):
            for name in names:
                progress = journal.stored.hosts[name]
                drained = " It is left drained." * progress.drained
                click.echo(f"{click.style(name, 'red')}: {words}.{drained}\n  {progress.reason}")
        elif names:
            click.echo(f"{some_of(names)}: {words}.")
    if stopped:
        click.secho(f"Stopped: {stopped}.", fg="red")
    click.echo(f"Each host's log is in {journal.logs}")
