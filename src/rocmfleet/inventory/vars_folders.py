"""group_vars/ and host_vars/, beside an inventory."""

from collections.abc import Iterator
from pathlib import Path

from rocmfleet.inventory.model import Inventory
from rocmfleet.inventory.yaml_form import as_mapping
from rocmfleet.yamlfile import Mapping, load_file

ENDINGS = ("", ".yml", ".yaml", ".json")


def lay_over(inventory: Inventory, folder: Path) -> None:
    """Any file in group_vars outranks every group's `vars`, so it goes in with the host's own."""
    of_group = {name: _variables(folder / "group_vars", name) for name in inventory.groups}
    has_host_vars = (folder / "host_vars").is_dir()
    for host, own in inventory.host_data.items():
        layers = [*(of_group[name] for name in inventory.groups_of[host]), own]
        layers += [_variables(folder / "host_vars", host)] if has_host_vars else []
        inventory.host_data[host] = Mapping()
        for layer in layers:
            inventory.host_data[host].take(layer)


def _variables(folder: Path, name: str) -> Mapping:
    found = Mapping()
    first = next((path for end in ENDINGS if (path := folder / f"{name}{end}").exists()), None)
    for file in _files(first) if first else ():
        found.take(as_mapping(load_file(file), str(file), "the file"))
    return found


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for entry in sorted(path.iterdir()):
        wanted = not entry.suffix if entry.is_dir() else entry.suffix in ENDINGS
        if wanted and not entry.name.startswith(".") and not entry.name.endswith("~"):
            yield from _files(entry)
