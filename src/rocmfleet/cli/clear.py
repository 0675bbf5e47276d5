import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from rocmfleet.cli.common import inventory_argument, limit_option
from rocmfleet.errors import Failure
from rocmfleet.inventory.hosts import HostEntry, load_hosts
from rocmfleet.parallel import in_parallel
from rocmfleet.upgrade import control
from rocmfleet.upgrade.journal import open_journal


@click.command()
@inventory_argument
@limit_option
@click.option("--lock", is_flag=True, help="The lock of an upgrade that is dead for good.")
@click.option("--failure", is_flag=True, help="The record that refuses a release which failed.")
@click.option("--kept", is_flag=True, help="The packages and venvs that a rollback would need.")
def clear(path: Path, limits: tuple[str, ...], lock: bool, failure: bool, kept: bool) -> None:
    """Remove what an upgrade left on the hosts. No host is resumed."""
    asked = ((lock, control.unlock), (failure, control.clear_failure), (kept, control.free_kept))
    actions: list[Callable[[HostEntry], str]] = [action for chosen, action in asked if chosen]
    if not actions:
        raise click.UsageError("Say what to clear: --lock, --failure or --kept.")
    hosts = load_hosts(path, limits)
    with open_journal(path, "upgrade") as journal:
        cleared = in_parallel(partial(_clear, actions), hosts)
        unlocked = [entry.name for entry, done in zip(hosts, cleared, strict=True) if lock and done]
        if unlocked and (drained := journal.forget(unlocked)):
            click.echo(f"Left drained, for you to resume: {', '.join(drained)}")
    sys.exit(0 if all(cleared) else 1)


def _clear(actions: list[Callable[[HostEntry], str]], entry: HostEntry) -> bool:
    try:
        done = [said for action in actions if (said := action(entry).strip())]
    except Failure as failure:
        click.echo(f"{entry.name}: {failure}", err=True)
        return False
    click.echo(f"{entry.name}: {', '.join(done) or 'nothing to clear'}")
    return True
