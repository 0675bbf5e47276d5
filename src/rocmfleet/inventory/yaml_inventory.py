"""Reads `all`, `children`, `hosts` and `vars`, with Ansible's ranges and precedence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rocmfleet import yamlfile
from rocmfleet.errors import InputError, suggestion
from rocmfleet.sandbox import records
from rocmfleet.settings import read_settings

MAX_HOSTS = 100_000
SECTIONS = ("hosts", "vars", "children")
ANSIBLE_KEYS = {
    "ansible_host": "ssh_hostname",
    "ansible_ssh_host": "ssh_hostname",
    "ansible_port": "ssh_port",
    "ansible_ssh_port": "ssh_port",
    "ansible_user": "ssh_user",
    "ansible_ssh_user": "ssh_user",
    "ansible_password": "ssh_password",
    "ansible_ssh_pass": "ssh_password",
    "ansible_private_key_file": "ssh_key",
    "ansible_ssh_private_key_file": "ssh_key",
    "ansible_become_password": "_sudo_password",
    "ansible_become_pass": "_sudo_password",
}
PATH_KEYS = ("rocm_catalog", "rocm_cache")
TEXT_KEYS = ("ssh_hostname", "ssh_user", "ssh_password", "ssh_key", "_sudo_password")


@dataclass
class Group:
    hosts: list[str] = field(default_factory=list)
    data: yamlfile.Mapping = field(default_factory=yamlfile.Mapping)
    parents: set[str] = field(default_factory=set)


@dataclass
class Inventory:
    path: Path
    # In rising precedence, each with the hosts of its children too.
    groups: dict[str, Group] = field(default_factory=lambda: {"all": Group()})
    host_data: dict[str, yamlfile.Mapping] = field(default_factory=dict)
    not_started: list[str] = field(default_factory=list)
    groups_of: dict[str, list[str]] = field(default_factory=dict)

    def merged(self, host: str) -> yamlfile.Mapping:
        result = yamlfile.Mapping()
        for layer in (*(self.groups[g].data for g in self.groups_of[host]), self.host_data[host]):
            result.update(layer)
            result.places.update(layer.places)
        return result


def read_inventory(path: Path) -> Inventory:
    document = yamlfile.load_file(path)
    if not isinstance(document, yamlfile.Mapping):
        raise InputError(f"{path}: not a YAML inventory. Begin it with `all:` and then `hosts:`.")
    inventory = Inventory(path)
    for name, body in document.items():
        _read_group(inventory, name, body, "all", document.places[name])
    if not inventory.host_data:
        raise InputError(f"{path}: no hosts. List them under `all:` and `hosts:`.")
    _settle_groups(inventory)
    for host in inventory.host_data:
        _settle_host(inventory, host)
    return inventory


def _mapping(value: Any, place: str, what: str) -> yamlfile.Mapping:
    if value is None:
        return yamlfile.Mapping()
    if not isinstance(value, yamlfile.Mapping):
        raise InputError(f"{place}: {what} must be a mapping. Write each entry as `name:`.")
    return value


def _read_group(inventory: Inventory, name: str, body: Any, parent: str, place: str) -> None:
    if not re.fullmatch(r"[^\W_][\w.-]*", name):
        raise InputError(f"{place}: {name!r} cannot name a group. Use letters, digits, _ and -.")
    group = inventory.groups.setdefault(name, Group())
    group.parents |= {parent} - {name} if parent == "all" else {parent}
    sections = _mapping(body, place, f"the group {name}")
    for key in (key for key in sections if key not in SECTIONS):
        raise InputError(
            f"{sections.places[key]}: {key} does not belong in the group {name}."
            f"{suggestion(key, SECTIONS)} A group holds hosts, vars and children."
        )
    hosts, variables, children = (
        _mapping(sections.get(key), sections.places.get(key, place), key) for key in SECTIONS
    )
    _add_data(group.data, variables, inventory.path)
    for pattern, data in hosts.items():
        where = hosts.places[pattern]
        for host, port in _expand(pattern, where):
            own = inventory.host_data.setdefault(host, yamlfile.Mapping())
            own.update({"ssh_port": port} if port else {})
            _add_data(own, _mapping(data, where, f"the host {pattern}"), inventory.path)
            group.hosts.append(host)
            if len(inventory.host_data) > MAX_HOSTS:
                raise InputError(f"{where}: more than {MAX_HOSTS} hosts. Split the inventory.")
    for child, child_body in children.items():
        _read_group(inventory, child, child_body, name, children.places[child])


def _add_data(into: yamlfile.Mapping, data: yamlfile.Mapping, path: Path) -> None:
    for written, value in data.items():
        key, place = ANSIBLE_KEYS.get(written, written), data.places[written]
        if key.startswith(("ssh_", "rocm_", "_sudo")) and "{{" in str(value):
            raise InputError(f"{place}: {written}: templates are not supported. Write the value.")
        if key in PATH_KEYS and isinstance(value, str):
            value = str(path.resolve().parent / Path(value).expanduser())
        if key in ("rocm_environments", "rocm_containers") and isinstance(value, dict):
            value = {name: _with_full_path(entry, path) for name, entry in value.items()}
        if key in TEXT_KEYS and isinstance(value, int):
            value = str(value)
        if key == "ssh_port" and not (str(value).isdigit() and 0 < int(value) < 65536):
            raise InputError(f"{place}: {written}: {value!r} is no port. Give 1 to 65535.")
        into[key], into.places[key] = value, place


def _with_full_path(entry: Any, path: Path) -> Any:
    """Without git, a requirements file is on the controller, and relative to the inventory."""
    if (
        not isinstance(entry, dict)
        or entry.get("git")
        or not isinstance(entry.get("requirements"), str)
    ):
        return entry
    return {**entry, "requirements": str(path.parent / Path(entry["requirements"]).expanduser())}


def _expand(pattern: str, place: str) -> Iterator[tuple[str, int | None]]:
    """gpu[01:40], rack[a:c]-[1:9:2] and host:2222."""
    with_port = re.fullmatch(r"((?:[^:\[]|\[[^]]*\])+):(\d{1,5})", pattern)
    names = [with_port[1] if with_port else pattern]
    while found := re.search(r"\[([^]]*)\]", names[0]):
        values = _range(found[1], place)
        if len(names) * len(values) > MAX_HOSTS:
            raise InputError(f"{place}: {pattern} is more than {MAX_HOSTS} hosts. Narrow it.")
        names = [name.replace(found[0], value, 1) for name in names for value in values]
    if not re.fullmatch(r"\w[\w.:-]*", names[0], re.ASCII):
        raise InputError(f"{place}: {pattern!r} cannot name a host. Use letters, digits, . and -.")
    return ((name, int(with_port[2]) if with_port else None) for name in names)


def _range(text: str, place: str) -> list[str]:
    values = []
    if match := re.fullmatch(r"(\d{1,9}):(\d{1,9})(?::([1-9]\d{0,8}))?", text):
        width = len(match[1]) if match[1].startswith("0") else 0
        numbers = range(int(match[1]), int(match[2]) + 1, int(match[3] or 1))
        values = [str(number).zfill(width) for number in numbers[: MAX_HOSTS + 1]]
    elif match := re.fullmatch(r"([a-z]):([a-z])|([A-Z]):([A-Z])", text):
        values = [chr(code) for code in range(ord(match[0][0]), ord(match[0][2]) + 1)]
    if not values:
        raise InputError(f"{place}: [{text}] is not a range. Write it as [01:40] or [a:f].")
    return values


def _settle_groups(inventory: Inventory) -> None:
    """A child group outranks its parents, and equals rank by name."""
    groups = inventory.groups
    depth: dict[str, int] = {}
    while len(depth) < len(groups):
        ready = [n for n, group in groups.items() if n not in depth and group.parents <= set(depth)]
        if not ready:
            names = ", ".join(name for name in groups if name not in depth)
            raise InputError(
                f"{inventory.path}: the groups {names} hold each other. Break the loop."
            )
        depth |= {n: 1 + max((depth[p] for p in groups[n].parents), default=0) for n in ready}
    order = sorted(groups, key=lambda name: (depth[name], name))
    for name in reversed(order):
        groups[name].hosts = list(dict.fromkeys(groups[name].hosts))
        for parent in groups[name].parents:
            groups[parent].hosts += groups[name].hosts
    inventory.groups = {name: groups[name] for name in order}
    for name, group in inventory.groups.items():
        for host in group.hosts:
            inventory.groups_of.setdefault(host, []).append(name)


def _settle_host(inventory: Inventory, host: str) -> None:
    data = inventory.merged(host)
    settings = read_settings(data, lambda key: f"{data.places[key]}: {key}")
    if "sandbox" in data:
        spec = records.read_spec(data["sandbox"], data.places["sandbox"], inventory.path.parent)
        if settings.containers and not (spec.docker or spec.engine == "vm"):
            raise InputError(
                f"{data.places['sandbox']}: Docker cannot run in this sandbox host. Add "
                "`docker: true` to `sandbox`, which makes its container a privileged one."
            )
        redirection, started = records.host_data(inventory.path, host, spec)
        inventory.host_data[host].update(redirection)
        inventory.not_started += [] if started else [host]
