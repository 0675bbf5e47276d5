from pathlib import Path

import click

from rocmfleet.cli.common import inventory_argument, limit_option, print_table
from rocmfleet.errors import InputError
from rocmfleet.inventory.hosts import load_hosts
from rocmfleet.sandbox import containers, images
from rocmfleet.sandbox.records import SYSTEMS, SandboxHost


@click.group()
def sandbox() -> None:
    """Start and remove an inventory's practice hosts."""


@sandbox.command()
@inventory_argument
@limit_option
def up(path: Path, limits: tuple[str, ...]) -> None:
    """Start each host that has a `sandbox` key, as a podman container with SSH on loopback."""
    hosts = _sandbox_hosts(path, limits)
    containers.start_all(hosts, lambda message: click.echo(message, err=True))
    print_table(("Host", "SSH", "System", "Made-up GPUs"), map(_row, hosts))
    click.echo(
        "\nThese are containers with no GPU. An Ubuntu is a Debian dressed as one, and AMD's\n"
        "servers are a local stand-in. SSH, apt, dpkg, systemd, DKMS and reboots are real."
    )


@sandbox.command()
@inventory_argument
@limit_option
@click.option("--images", "with_images", is_flag=True, help="Also remove the cached base images.")
def down(path: Path, limits: tuple[str, ...], with_images: bool) -> None:
    """Remove the practice hosts, with their ports, keys and rebuilt libraries."""
    removed = containers.remove(_sandbox_hosts(path, limits), whole_sandbox=not limits)
    if with_images:
        images.remove_all()
    click.echo(f"Removed {removed} sandbox host{'' if removed == 1 else 's'}.")


def _sandbox_hosts(path: Path, limits: tuple[str, ...]) -> list[SandboxHost]:
    entries = [entry for entry in load_hosts(path, limits) if entry.is_sandbox]
    if not entries:
        raise InputError(f"{path}: no host has a `sandbox` key. Add one in a YAML inventory.")
    return [SandboxHost.from_data(entry.name, entry.data["sandbox"]) for entry in entries]


def _row(host: SandboxHost) -> tuple[str, ...]:
    system, gpus = SYSTEMS[host.spec.os], host.spec.gpus
    dress = "as it is" if host.spec.os.startswith("debian") else f"dressed as Ubuntu {host.spec.os}"
    return (
        host.name,
        f"127.0.0.1:{(host.record() or {}).get('port')}",
        f"Debian {system.suite} {dress}",
        ", ".join(f"{gpus.count(gpu)} x {gpu}" for gpu in dict.fromkeys(gpus)) or "none",
    )
