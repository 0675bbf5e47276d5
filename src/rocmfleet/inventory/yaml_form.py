"""Ansible's YAML inventories: `all`, `children`, `hosts` and `vars`."""

from pathlib import Path
from typing import Any

from rocmfleet.errors import InputError, suggestion
from rocmfleet.inventory.model import Inventory
from rocmfleet.yamlfile import Mapping, load_text

SECTIONS = ("hosts", "vars", "children")


def read_yaml(inventory: Inventory, path: Path, text: str) -> None:
    document = load_text(text, str(path))
    if not isinstance(document, Mapping):
        raise InputError(f"{path}: not a YAML inventory. Begin it with `all:` and then `hosts:`.")
    if isinstance(document.get("plugin"), str):
        raise InputError(
            f"{document.places['plugin']}: inventory plugins are not supported. Save what it gives "
            "with `ansible-inventory --list --yaml`, and use that file."
        )
    for name, body in document.items():
        _read_group(inventory, name, body, "all", document.places[name])


def as_mapping(value: Any, place: str, what: str) -> Mapping:
    if value is None:
        return Mapping()
    if not isinstance(value, Mapping):
        raise InputError(f"{place}: {what} must be a mapping. Write each entry as `name:`.")
    return value


def _read_group(inventory: Inventory, name: str, body: Any, parent: str, place: str) -> None:
    group = inventory.add_group(name, parent, place)
    sections = as_mapping(body, place, f"the group {name}")
    for key in (key for key in sections if key not in SECTIONS):
        raise InputError(
            f"{sections.places[key]}: {key} does not belong in the group {name}."
            f"{suggestion(key, SECTIONS)} A group holds hosts, vars and children."
        )
    hosts, variables, children = (_section(sections, key, place) for key in SECTIONS)
    group.data.take(variables)
    for pattern, data in hosts.items():
        where = hosts.places[pattern]
        inventory.add_hosts(name, pattern, as_mapping(data, where, f"the host {pattern}"), where)
    for child, child_body in children.items():
        _read_group(inventory, child, child_body, name, children.places[child])


def _section(sections: Mapping, key: str, place: str) -> Mapping:
    value, place = sections.get(key), sections.places.get(key, place)
    if isinstance(value, str) and key != "vars":
        # Ansible takes a lone name too.
        lone = Mapping()
        lone[value], lone.places[value] = None, place
        return lone
    return as_mapping(value, place, key)
