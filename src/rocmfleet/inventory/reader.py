"""Reads an Ansible inventory, and makes its variables pyinfra's."""

import re
from pathlib import Path
from typing import Any

from rocmfleet.errors import InputError
from rocmfleet.inventory import vars_folders
from rocmfleet.inventory.ini_form import read_ini
from rocmfleet.inventory.model import Inventory
from rocmfleet.inventory.yaml_form import read_yaml
from rocmfleet.sandbox import records
from rocmfleet.settings import read_settings
from rocmfleet.yamlfile import Mapping, read_text

ANSIBLE_KEYS = {
    **dict.fromkeys(("ansible_host", "ansible_ssh_host"), "ssh_hostname"),
    **dict.fromkeys(("ansible_port", "ansible_ssh_port"), "ssh_port"),
    **dict.fromkeys(("ansible_user", "ansible_ssh_user"), "ssh_user"),
    **dict.fromkeys(
        ("ansible_password", "ansible_ssh_pass", "ansible_ssh_password"), "ssh_password"
    ),
    **dict.fromkeys(("ansible_private_key_file", "ansible_ssh_private_key_file"), "ssh_key"),
    **dict.fromkeys(("ansible_become_password", "ansible_become_pass"), "_sudo_password"),
    **dict.fromkeys(("ansible_sudo_password", "ansible_sudo_pass"), "_sudo_password"),
}
# Passing over any other value of these would reach another machine, or reach it another way.
ONLY = {
    "ansible_connection": ("ssh", "smart", "paramiko", "paramiko_ssh", "ansible.builtin.ssh"),
    "ansible_become_method": ("sudo", "ansible.builtin.sudo"),
}
SSH_ARGUMENTS = ("ansible_ssh_common_args", "ansible_ssh_extra_args", "ansible_ssh_args")
ROUTING = re.compile(r"(?i:proxy|hostname|identity|\bport\b|\buser\b)|(^|\s)-[JFilp]")
PATH_KEYS = ("rocm_catalog", "rocm_cache", "rocm_ca_file")
TEXT_KEYS = ("ssh_hostname", "ssh_user", "ssh_password", "ssh_key", "_sudo_password")


def read_as_ansible(path: Path) -> Inventory:
    inventory, text = Inventory(path), read_text(path)
    if text.startswith("#!"):
        raise InputError(
            f"{path}: inventory scripts are not supported. Save what it gives with "
            "`ansible-inventory --list --yaml`, and use that file."
        )
    (read_yaml if _is_yaml(path, text) else read_ini)(inventory, path, text)
    if not inventory.host_data:
        raise InputError(f"{path}: no hosts. List them under `all:` and `hosts:`, or a [group].")
    inventory.settle()
    vars_folders.lay_over(inventory, path.parent)
    return inventory


def _is_yaml(path: Path, text: str) -> bool:
    if path.suffix.lower() in (".yaml", ".yml", ".json", ".ini"):
        return path.suffix.lower() != ".ini"
    first = re.search(r"^\s*([^#;\s].*)", text, re.MULTILINE)
    return bool(first and re.match(r"---|\{|[\w.-]+:(\s|$)", first[1]))


def read_inventory(path: Path) -> Inventory:
    inventory = read_as_ansible(path)
    for group in inventory.groups.values():
        group.data = _for_pyinfra(group.data, path)
    for host, data in inventory.host_data.items():
        inventory.host_data[host] = _for_pyinfra(data, path)
        _settle_host(inventory, host)
    return inventory


def _for_pyinfra(data: Mapping, path: Path) -> Mapping:
    result = Mapping()
    for written, value in data.items():
        key, place = ANSIBLE_KEYS.get(written, written), data.places[written]
        if fault := _unsupported(key, value):
            raise InputError(f"{place}: {written}: {fault}.")
        result[key], result.places[key] = _converted(key, value, path), place
    return result


def _unsupported(key: str, value: Any) -> str | None:
    ours = key.startswith(("ssh_", "rocm_", "_sudo"))
    if ours and re.search(r"\{\{|\{%", str(value)):
        return "templates are not supported. Write the value"
    if key == "ssh_port" and not (
        re.fullmatch(r"[0-9]{1,5}", str(value)) and 0 < int(value) < 65536
    ):
        return f"{value!r} is no port. Give 1 to 65535"
    if key in ONLY and value not in ONLY[key]:
        return f"only {ONLY[key][0]} is supported. Set that, or leave the host out"
    if key in SSH_ARGUMENTS and ROUTING.search(str(value)):
        return "OpenSSH's arguments are not supported. Move them to ~/.ssh/config"
    return None


def _converted(key: str, value: Any, path: Path) -> Any:
    if key in PATH_KEYS and isinstance(value, str):
        return str(path.resolve().parent / Path(value).expanduser())
    if key in ("rocm_environments", "rocm_containers") and isinstance(value, dict):
        return {name: _with_full_path(entry, path) for name, entry in value.items()}
    if key == "ssh_port":
        return int(value)
    return str(value) if key in TEXT_KEYS and isinstance(value, int) else value


def _with_full_path(entry: Any, path: Path) -> Any:
    """Without git, a requirements file is on the controller, and relative to the inventory."""
    if (
        not isinstance(entry, dict)
        or entry.get("git")
        or not isinstance(entry.get("requirements"), str)
    ):
        return entry
    return {**entry, "requirements": str(path.parent / Path(entry["requirements"]).expanduser())}


def _settle_host(inventory: Inventory, host: str) -> None:
    data = inventory.merged(host)
    asked = {key: value for key, value in data.items() if key != "sandbox"}
    settings = read_settings(asked, lambda key: f"{data.places[key]}: {key}")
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
