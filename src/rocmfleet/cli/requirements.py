import sys
from pathlib import Path

import click

from rocmfleet.catalog import load_catalog
from rocmfleet.cli.common import catalog_option, print_finding, python_option
from rocmfleet.errors import InputError
from rocmfleet.requirements.reader import read_local
from rocmfleet.requirements.translation import Translation
from rocmfleet.resolve.project import resolve_project
from rocmfleet.settings import read_settings


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--release", required=True, help="The ROCm release, such as 6.2.4.")
@click.option(
    "--gpu", "gpus", multiple=True, required=True, help="A PCI id, gfx name or product name."
)
@click.option("--python", required=True, help="The host's Python, such as 3.10.")
@click.option("--framework", "frameworks", multiple=True, help="One that only a dependency needs.")
@click.option("--omit", multiple=True, help="A package to leave out.")
@click.option(
    "--constraints",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new file to write constraints to, for pip's -c.",
)
@catalog_option
def requirements(
    file: Path,
    release: str,
    gpus: tuple[str, ...],
    python: str,
    frameworks: tuple[str, ...],
    omit: tuple[str, ...],
    constraints: Path | None,
    site_file: str | None,
) -> None:
    """Print the ROCm form of FILE. Each change and its reason goes to standard error."""
    if constraints and constraints.exists():
        raise InputError(f"{constraints} would be overwritten. Name a new file.")
    environment = {"project": {"frameworks": frameworks, "omit": omit}}
    given = {"release": release, "gpus": gpus, "catalog": site_file, "environments": environment}
    settings = read_settings({f"rocm_{key}": value for key, value in given.items()}, _option_of)
    catalog = load_catalog(settings.catalog)
    if not (chosen := catalog.release(settings.release)):
        raise InputError(f"--release {settings.release}: give one that `rocmfleet catalog` lists.")
    result = resolve_project(read_local(file), settings, catalog, chosen, python_option(python))
    for finding in result.findings:
        print_finding(finding, err=True)
    if result.refusals:
        sys.exit(1)
    _print(result, constraints)


def _option_of(key: str) -> str:
    return {"rocm_gpus": "--gpu", "rocm_release": "--release"}.get(key, "--framework or --omit")


def _print(result: Translation, constraints: Path | None) -> None:
    for line in (*result.options, *result.pins, *result.lines):
        click.echo(line)
    if constraints:
        constraints.write_text(
            "".join(f"{c}\n" for c in (*result.constraints, *result.project_constraints))
        )
        click.echo(f'--constraint "{constraints.resolve()}"')
        return
    for line in result.project_constraints:
        click.echo(f"# constraint: {line}")
    if result.project_constraints:
        click.echo(
            "warn: constraints are printed as comments. Use --constraints to apply them.", err=True
        )
    if "torch" not in result.frameworks:
        click.echo("note: if a dependency brings in torch, add --framework torch.", err=True)
