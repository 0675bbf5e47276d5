from pathlib import Path

import click

from rocmfleet.cli.common import inventory_argument, limit_option, print_table
from rocmfleet.errors import InputError
from rocmfleet.inventory.hosts import load_hosts
from rocmfleet.sandbox import images, vms
from rocmfleet.sandbox.hosts import remove, remove_sandbox, start_all
from rocmfleet.sandbox.records import SandboxHost


@click.group()
def sandbox() -> None:
    """Start and remove an inventory's practice hosts."""


@sandbox.command()
@inventory_argument
@limit_option
def up(path: Path, limits: tuple[str, ...]) -> None:
    """Start each host that has a `sandbox` key, as a container or VM with SSH on loopback."""
    hosts = _sandbox_hosts(path, limits)
    start_all(hosts, lambda message: click.echo(message, err=True))
    print_table(
        ("Host", "SSH", "Engine", "System", "Repositories", "Made-up GPUs"), map(_row, hosts)
    )
    click.echo(
        "\nNone of these has a GPU. SSH, apt, dpkg, systemd, DKMS and reboots are real, and in\n"
        "a VM the kernel too. The stand-in is a local server that plays AMD's and PyTorch's."
    )


@sandbox.command()
@inventory_argument
@limit_option
@click.option("--images", "with_images", is_flag=True, help="Also remove the cached base images.")
def down(path: Path, limits: tuple[str, ...], with_images: bool) -> None:
    """Remove the practice hosts, with their ports, keys and rebuilt libraries."""
    hosts = _sandbox_hosts(path, limits)
    removed = remove(hosts) if limits else remove_sandbox(hosts[0].sandbox_folder)
    if with_images:
        images.remove_all()
    click.echo(f"Removed {removed} sandbox host{'' if removed == 1 else 's'}.")


def _sandbox_hosts(path: Path, limits: tuple[str, ...]) -> list[SandboxHost]:
    entries = [entry for entry in load_hosts(path, limits) if entry.is_sandbox]
    if not entries:
        raise InputError(f"{path}: no host has a `sandbox` key. Add one in a YAML inventory.")
    return [SandboxHost.from_data(entry.name, entry.data["sandbox"]) for entry in entries]


def _row(host: SandboxHost) -> tuple[str, ...]:
    spec, gpus = host.spec, host.spec.gpus
    return (
        host.name,
        f"127.0.0.1:{host.port}",
        spec.engine + (" (emulated)" if spec.engine == "vm" and not vms.has_kvm() else ""),
        (host.record() or {}).get("about", ""),
        spec.repositories,
        ", ".join(f"{gpus.count(gpu)} x {gpu}" for gpu in dict.fromkeys(gpus)) or "none",
    )
