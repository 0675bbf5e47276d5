"""What `upgrade` and `rollback` share: their options, and the way from the plan to the result."""

import math
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from rocmfleet.cli import rolling_report as report
from rocmfleet.cli.common import inventory_argument, json_option, limit_option, print_json
from rocmfleet.cli.rolling_display import display
from rocmfleet.errors import InputError
from rocmfleet.fleet.children import Children
from rocmfleet.fleet.deploys import stock_deploy
from rocmfleet.fleet.verify import discover_checks
from rocmfleet.inventory.hosts import load_hosts
from rocmfleet.upgrade.host import Run
from rocmfleet.upgrade.journal import Action, Journal, open_journal
from rocmfleet.upgrade.planning import Move, assign_waves, enter, plan_moves
from rocmfleet.upgrade.waves import Limits, run_waves


def _share(_: object, __: object, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"[1-9][0-9]{0,6}|(100|[1-9][0-9]?)%", text):
        raise click.BadParameter("give a number of hosts such as 4, or a share such as 10%.")
    return text


def _hosts_in(share: str, total: int) -> int:
    return max(1, math.floor(total * int(share[:-1]) / 100)) if "%" in share else int(share)


def rolling_options(command: Callable[..., None]) -> Callable[..., None]:
    def share(name: str, default: str | None, meaning: str) -> Any:
        return click.option(
            name, default=default, callback=_share, metavar="N|N%", show_default=True, help=meaning
        )

    options = (
        inventory_argument,
        limit_option,
        share("--batch", "10%", "Hosts in a wave."),
        share("--max-out", None, "Hosts that this run may have out of service, failed ones too."),
        share("--max-failures", "1", "Stop once this many have failed or are unreachable."),
        click.option(
            "--drain-timeout",
            type=click.IntRange(0),
            default=86400,
            show_default=True,
            help="Seconds to wait for a host's jobs.",
        ),
        click.option("--dry", is_flag=True, help="Show the plan, and stop."),
        click.option("--yes", "-y", is_flag=True, help="Ask no question."),
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


@dataclass(frozen=True)
class Rolling:
    action: Action
    path: Path
    limits: tuple[str, ...]
    batch: str
    max_out: str | None
    max_failures: str
    drain_timeout: int
    dry: bool
    yes: bool
    as_json: bool
    deploy_file: str | None = None
    # Given the hosts that would move. It exits if they should not.
    trial: Callable[[tuple[str, ...]], None] | None = None

    def perform(self) -> None:
        hosts = load_hosts(self.path, self.limits)
        # Imported now, since the roles import each other and the hosts' threads would race.
        list(discover_checks())
        with open_journal(self.path, self.action) as journal, TemporaryDirectory() as scratch:
            with redirect_stdout(sys.stderr) if self.as_json else nullcontext():
                self._require_all_begun(journal, {entry.name for entry in hosts})
                moves = plan_moves(hosts, journal, Path(scratch))
                stopped = self._plan_and_run(moves, journal, Path(scratch))
            fine = ("done", "unchanged", *(["waiting"] if self.dry else []))
            ok = not stopped and all(report.outcome_of(move, journal) in fine for move in moves)
            if self.as_json:
                print_json({"ok": ok, "stopped": stopped, "hosts": report.as_json(moves, journal)})
        sys.exit(0 if ok else 1)

    def _require_all_begun(self, journal: Journal, names: set[str]) -> None:
        begun = [name for name, own in journal.inherited.items() if own.under_way]
        if absent := [name for name in begun if name not in names]:
            raise InputError(
                f"The run that was stopped left {', '.join(absent)} halfway. Include that in "
                "--limit, or give it up with `rocmfleet clear INV --lock`."
            )

    def _plan_and_run(self, moves: list[Move], journal: Journal, scratch: Path) -> str | None:
        moving, total = tuple(move.name for move in moves if move.moves), len(moves)
        limits = Limits(
            _hosts_in(self.max_failures, total), _hosts_in(self.max_out or "100%", total)
        )
        assign_waves(moves, journal, min(_hosts_in(self.batch, total), limits.out_of_service))
        report.print_plan(moves, journal)
        if moving and self.trial:
            self.trial(moving)
        if self.dry or not (moving or journal.inherited or any(move.locked for move in moves)):
            return None
        if moving and not self.yes:
            click.confirm(
                f"\n{self.action.title()} {len(moving)} of {total} hosts?", abort=True, err=True
            )
        enter(moves, journal)
        children, deploy = (
            Children(),
            self.deploy_file or stock_deploy(),
        )
        with display(journal) as show:
            try:
                run = Run(journal, children, scratch, Path(deploy), self.drain_timeout, show)
                stopped = run_waves(moves, run, limits)
            except BaseException:
                children.stop_all()
                raise
        report.print_result(moves, journal, stopped)
        if self.action == "rollback" and moving:
            click.echo("Set the inventory back too, or the next deploy will undo this.")
        return stopped
