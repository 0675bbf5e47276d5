import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import click

from rocmfleet.cli.common import inventory_argument, limit_option
from rocmfleet.errors import Failure, masked
from rocmfleet.fleet.looks import look_or_imagine
from rocmfleet.fleet.survey import Survey, in_parallel
from rocmfleet.inventory.hosts import HostEntry, load_hosts
from rocmfleet.mirror import wheels
from rocmfleet.mirror.packages import Tree, copy_packages
from rocmfleet.plan import Plan
from rocmfleet.programs import require_tools
from rocmfleet.sandbox.outside import pip_options, stand_in_tree
from rocmfleet.shell import printable
from rocmfleet.versions import numbers, series


@click.command()
@inventory_argument
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@limit_option
def mirror(path: Path, folder: Path, limits: tuple[str, ...]) -> None:
    """Fetch what the hosts need from AMD and the wheel indexes into DIR, for rocm_mirror."""
    require_tools("apt-get", "gpg")
    hosts = load_hosts(path, limits)
    folder.mkdir(parents=True, exist_ok=True)
    tree, done, left_out = (
        Tree(folder.resolve(), "", lambda line: click.echo(line, err=True)),
        set[str](),
        0,
    )
    with ExitStack() as stack:
        played = any(entry.uses_stand_in for entry in hosts)
        stand_in = stack.enter_context(stand_in_tree(tree.say)) if played else None
        for entry, found in zip(hosts, in_parallel(look_or_imagine, hosts, 40), strict=True):
            try:
                _copy(entry, found, stand_in if entry.uses_stand_in else None, tree, done)
            except Failure as failure:
                left_out += 1
                click.echo(masked(printable(f"{entry.name}: not mirrored: {failure}")), err=True)
    wheels.write_page(tree)
    size = sum(file.stat().st_size for file in tree.fetched) / 10**6
    click.echo(
        f"Fetched {len(tree.fetched)} new files, {size:.0f} MB, for {len(hosts) - left_out} hosts."
    )
    sys.exit(1 if left_out else 0)


def _copy(
    entry: HostEntry, found: Survey | str, origin: str | None, tree: Tree, done: set[str]
) -> None:
    if isinstance(found, str):
        raise Failure(found)
    if found.lasting_refusals:
        raise Failure(" ".join(map(str, found.lasting_refusals)))
    # The stand-in is laid out as a mirror is, so it is read as one.
    plan = Survey.of(entry.settings.model_copy(update={"mirror": origin}), found.state).plan
    assert plan
    tree.base = f"{origin}/" if origin else "https://"
    if (
        plan.target.sources
        and (key := repr((plan.target.sources, plan.target.packages, plan.changes.followers)))
        not in done
    ):
        copy_packages(plan, tree)
        done.add(key)
    direct = Survey.of(entry.settings.model_copy(update={"mirror": None}), found.state).plan
    for environment in direct.target.environments if direct else ():
        if (key := f"{environment.signature} {_glibc(plan)}") not in done:
            translation = (
                environment.translation.read_from(origin) if origin else environment.translation
            )
            options = pip_options(origin) if origin else []
            wheels.copy_wheels(
                replace(environment, translation=translation), _glibc(plan), tree, options
            )
            done.add(key)


def _glibc(plan: Plan) -> int:
    libc = plan.state.packages.get("libc6")
    return numbers(series(libc.version))[1] if libc else wheels.ASSUMED_GLIBC
