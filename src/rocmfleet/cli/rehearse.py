import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import click
from rich.text import Text

from rocmfleet.cli.common import (
    deploy_option,
    existing_file,
    inventory_argument,
    json_option,
    junit_option,
    limit_option,
    print_json,
    print_table,
)
from rocmfleet.fleet.children import Children
from rocmfleet.fleet.deploys import stock_deploy
from rocmfleet.fleet.results import Result, as_junit, having
from rocmfleet.inventory.hosts import load_hosts
from rocmfleet.parallel import in_parallel
from rocmfleet.rehearse.kinds import sort_hosts
from rocmfleet.rehearse.run import Rehearsal
from rocmfleet.rehearse.stages import stage
from rocmfleet.rehearse.twins import Choices, Twin
from rocmfleet.shell import printable


@click.command()
@inventory_argument
@limit_option
@click.option(
    "--engine",
    type=click.Choice(["container", "vm"]),
    help="Unset, a VM for real hosts, and its own for a sandbox host.",
)
@click.option(
    "--repositories",
    type=click.Choice(["real", "stand-in"]),
    help="Unset, the real ones for real hosts, and its own for a sandbox host.",
)
@click.option("--image", type=existing_file, help="The site's own cloud image, for a VM.")
@deploy_option
@click.option("--clean", is_flag=True, help="Start from a bare OS, not from today's release.")
@click.option("--keep", is_flag=True, help="Leave the twins running.")
@click.option(
    "--parallel", type=click.IntRange(1), default=2, show_default=True, help="Twins at once."
)
@json_option
@junit_option
def rehearse(
    path: Path,
    limits: tuple[str, ...],
    engine: str | None,
    repositories: str | None,
    image: str | None,
    deploy_file: str | None,
    clean: bool,
    keep: bool,
    parallel: int,
    as_json: bool,
    junit: BinaryIO | None,
) -> None:
    """Try the deploy on a disposable twin of each kind of host. The hosts are only read."""
    if image and engine == "container":
        raise click.UsageError("--image needs a VM. Drop --engine container.")
    kinds, left_out = sort_hosts(load_hosts(path, limits), clean)
    twins = [Twin(kind, Choices(engine, repositories, image)) for kind in kinds]
    deploy = Path(deploy_file or stock_deploy())
    done = _perform(twins, deploy, keep, parallel)
    ok = not left_out and all(rehearsal.ok for rehearsal in done)
    if junit:
        suites = {name: [Result("probe", "failed", why)] for name, why in left_out.items()}
        suites |= {own.twin.name: _with_unproved(own) for own in done}
        junit.write(as_junit("rocmfleet rehearse", suites))
    if as_json:
        print_json({"ok": ok, "kinds": [_as_json(own, keep) for own in done], "left_out": left_out})
    else:
        _print(done, left_out, keep)
    sys.exit(0 if ok else 1)


def _perform(twins: list[Twin], deploy: Path, keep: bool, parallel: int) -> list[Rehearsal]:
    children = Children()
    with stage(keep) as folder:
        rehearsals = [
            Rehearsal(twin, folder / str(number), deploy, children, partial(_say, twin.name))
            for number, twin in enumerate(twins, start=1)
        ]
        try:
            in_parallel(lambda rehearsal: rehearsal.perform(keep), rehearsals, parallel)
        except BaseException:
            # A second interrupt would leave half of them behind.
            for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(stop, signal.SIG_IGN)
            children.stop_all()
            for own in (own for own in rehearsals if keep and own.inventory.exists()):
                click.echo(
                    f"Kept. Remove it with: rocmfleet sandbox down {own.inventory}", err=True
                )
            raise
    return rehearsals


def _say(name: str, message: str) -> None:
    click.echo(f"[twin of {name}] {printable(message)}", err=True)


def _with_unproved(own: Rehearsal) -> list[Result]:
    return [*own.results, Result("unproved", "skipped", "; ".join(own.unproved()))]


def _as_json(own: Rehearsal, keep: bool) -> dict[str, Any]:
    twin = own.twin
    return {
        "ok": own.ok,
        "hosts": [entry.name for entry in twin.kind.hosts],
        "os": twin.system,
        "gfx": twin.target.gfx,
        "from": twin.kind.today.release,
        "to": twin.target.release_name,
        "engine": twin.engine,
        "image": own.image,
        "repositories": twin.repositories,
        "steps": [result.as_json() for result in own.results],
        "unproved": own.unproved(),
        "kept": str(own.inventory) if keep else None,
    }


def _print(done: list[Rehearsal], left_out: dict[str, str], keep: bool) -> None:
    headings = ("Hosts", "From", "To", "Twin", "Repositories", "Result")
    print_table(headings, map(_row, done))
    for name, why in left_out.items():
        click.echo(f"\n{name}: {click.style('not rehearsed', 'red')}: {why}")
    for own in done:
        click.secho(f"\n{own.twin.name}", bold=True)
        for result in having(own.results, "failed"):
            click.echo(f"  {click.style('failed', 'red')} {result.name}:")
            click.echo("\n".join(f"    {line}" for line in result.message.splitlines()))
        for result in (result for result in own.results if result.name == "amdgpu-install"):
            if result.status == "passed":
                click.echo(f"  Beside amdgpu-install --dryrun: {result.message}.")
        if skipped := having(own.results, "skipped"):
            click.echo(f"  Skipped: {', '.join(result.name for result in skipped)}.")
        click.echo(f"  Not proved: {'; '.join(own.unproved())}.")
        if keep:
            click.echo(f"  Kept. Remove it with: rocmfleet sandbox down {own.inventory}")


def _row(own: Rehearsal) -> tuple[str | Text, ...]:
    twin, others = own.twin, len(own.twin.kind.hosts) - 1
    return (
        twin.name + (f" and {others} more" if others else ""),
        twin.kind.today.release or "bare OS",
        str(own.plan.target if own.plan else twin.target).removeprefix("ROCm "),
        f"{twin.engine}: {own.image or 'did not start'}",
        twin.repositories,
        Text("passed", "green") if own.ok else Text("failed", "red"),
    )
