"""Inventories in Ansible's YAML and INI shapes, for pyinfra."""

import sys
from pathlib import Path
from typing import Any

from rocmfleet.errors import InputError
from rocmfleet.inventory.reader import read_inventory

__all__ = ["load_groups"]


def load_groups(path: str | Path) -> dict[str, Any]:
    """The groups of a YAML or INI inventory, for a pyinfra inventory file to take in:

    globals().update(load_groups(Path(__file__).with_name("lab.yaml")))
    """
    from pyinfra import logger
    from pyinfra.context import ctx_state

    from rocmfleet.runner import never_ask_to_continue

    try:
        inventory = read_inventory(Path(path))
    except InputError as error:
        # pyinfra would show any exception as a traceback.
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    if ctx_state.isset():
        # An unreachable host comes to light before any deploy file is read.
        never_ask_to_continue(ctx_state.get())
    if inventory.not_started:
        names = ", ".join(inventory.not_started)
        logger.warning(f"Sandbox hosts not started: {names}. Run: rocmfleet sandbox up {path}")
    groups: dict[str, Any] = {
        name: (group.hosts, group.data) for name, group in inventory.groups.items()
    }
    return groups | {"all": (list(inventory.host_data.items()), inventory.groups["all"].data)}
