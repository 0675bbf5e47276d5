from importlib import import_module
from pathlib import Path

import click

from rocmfleet.errors import InputError

# `upgrade` always runs the packaged download.py.
NOT_A_SITES = ("__init__.py", "download.py")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Lay out a site's own deploy/ and inventories/ in DIR. No file is overwritten."""
    copies = {}
    for part in ("deploy", "inventories"):
        source = Path(import_module(f"rocmfleet.{part}").__path__[0])
        for file in sorted(source.rglob("*")):
            if file.suffix in (".py", ".yaml") and file.name not in NOT_A_SITES:
                copies[folder / part / file.relative_to(source)] = file.read_bytes()
    edited = [
        str(path)
        for path, content in copies.items()
        if path.exists() and path.read_bytes() != content
    ]
    if edited:
        raise InputError(f"{', '.join(edited)} would be overwritten. Choose another folder.")
    for path, content in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        click.echo(path)
    click.echo(
        f"\nPut your hosts in inventories/lab.yaml, or try the practice ones. In {folder}:\n"
        "  rocmfleet sandbox up inventories/lab.py\n"
        "  pyinfra inventories/lab.py deploy/rocm.py\n"
        "  rocmfleet verify inventories/lab.py"
    )
