import json
from pathlib import Path
from typing import Any

import click

from rocmfleet.cli.common import inventory_argument, json_option, limit_option, print_json
from rocmfleet.inventory.hosts import HostEntry, load_hosts
from rocmfleet.shell import plain

# Named one by one, so that no secret under another ssh_* key is ever shown.
SSH_KEYS = (
    *("ssh_hostname", "ssh_port", "ssh_user", "ssh_key", "ssh_config_file", "ssh_known_hosts_file"),
    *("ssh_strict_host_key_checking", "ssh_allow_agent", "ssh_look_for_keys", "ssh_forward_agent"),
)
# A token could be anywhere in these.
FREE_TEXT = ("variables", "prepare", "command", "drain", "resume", "status")


@click.command()
@inventory_argument
@limit_option
@json_option
def inventory(path: Path, limits: tuple[str, ...], as_json: bool) -> None:
    """Show the hosts with their checked settings, without secrets. Connects to none of them."""
    hosts = load_hosts(path, limits)
    if as_json:
        print_json({"hosts": {host.name: _shown(host, defaults=True) for host in hosts}})
        return
    for host in hosts:
        click.secho(host.name, bold=True)
        for key, value in _shown(host, defaults=False).items():
            click.echo(f"  {key}: {value if isinstance(value, str) else json.dumps(value)}")


def _shown(host: HostEntry, defaults: bool) -> dict[str, Any]:
    values = host.settings.model_dump(mode="json", by_alias=True, exclude_unset=not defaults)
    shown: dict[str, Any] = plain(_without_free_text(values))
    shown |= {key: host.data[key] for key in SSH_KEYS if key in host.data}
    if host.is_sandbox:
        shown["sandbox"] = {k: v for k, v in host.data["sandbox"].items() if k != "folder"}
    return shown


def _without_free_text(value: Any, depth: int = 0) -> Any:
    if not isinstance(value, dict):
        return value
    return {
        key: "****"
        if key in FREE_TEXT and inner and not (depth == 1 and isinstance(inner, dict))
        else _without_free_text(inner, depth + 1)
        for key, inner in value.items()
    }
