"""Each host's step: a live table on a terminal, and a line for each change elsewhere."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from rocmfleet.shell import printable
from rocmfleet.upgrade.journal import Journal


@contextmanager
def display(journal: Journal) -> Iterator[Callable[[str, str], None]]:
    console, steps = Console(stderr=True), dict[str, str]()

    def table() -> Table:
        hosts = dict(journal.stored.hosts)
        counts = Counter(
            own.outcome or ("under way" if own.step else "waiting") for own in hosts.values()
        )
        shown = Table("Host", "Wave", "Step", box=None, pad_edge=False, caption_justify="left")
        shown.caption = ", ".join(f"{count} {what}" for what, count in counts.items())
        for name, own in hosts.items():
            if own.under_way or own.failed:
                step = Text(steps.get(name, ""), "red" if own.reason else "", no_wrap=True)
                shown.add_row(Text(name), str(own.wave), step)
        return shown

    if not console.is_terminal:
        yield lambda name, step: click.echo(f"[{name}] {printable(step)}", err=True)
        return
    with Live(get_renderable=table, console=console, transient=True):
        yield lambda name, step: steps.__setitem__(name, printable(step))
