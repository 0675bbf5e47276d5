import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from rocmfleet.cli.common import inventory_argument, limit_option
from rocmfleet.errors import Failure, masked
from rocmfleet.fleet.looks import look_or_imagine
from rocmfleet.inventory.hosts import load_hosts
from rocmfleet.mirror.hosts import Filler, Origin
from rocmfleet.mirror.packages import Tree
from rocmfleet.mirror.wheels import write_page
from rocmfleet.parallel import in_parallel
from rocmfleet.programs import require_tools
from rocmfleet.sandbox.outside import stand_in_origin
from rocmfleet.shell import printable


@click.command()
@inventory_argument
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@limit_option
def mirror(path: Path, folder: Path, limits: tuple[str, ...]) -> None:
    """Fetch what the hosts need from AMD and the wheel indexes into DIR, for rocm_mirror."""
    require_tools("apt-get", "gpg")
    hosts, say, served = load_hosts(path, limits), partial(click.echo, err=True), 0
    folder.mkdir(parents=True, exist_ok=True)
    filler = Filler(tree := Tree(folder.resolve(), "", say))
    with ExitStack() as stack:
        played = any(entry.uses_stand_in for entry in hosts)
        stand_in = stack.enter_context(stand_in_origin(say)) if played else Origin()
        for entry, found in zip(hosts, in_parallel(look_or_imagine, hosts), strict=True):
            try:
                if isinstance(found, str):
                    raise Failure(found)
                filler.add(found, stand_in if entry.uses_stand_in else Origin())
                served += 1
            except Failure as failure:
                say(masked(printable(f"{entry.name}: not mirrored: {failure}")))
    write_page(tree)
    size = sum(file.stat().st_size for file in tree.fetched) / 10**6
    click.echo(f"Fetched {len(tree.fetched)} new files, {size:.0f} MB, for {served} hosts.")
    sys.exit(0 if served == len(hosts) else 1)
