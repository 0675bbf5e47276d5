"""Any inventory as our own commands need it: each host with all of its data."""

import json
import subprocess
import sys
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rocmfleet.catalog import Catalog, load_catalog
from rocmfleet.errors import InputError, suggestion
from rocmfleet.inventory.reader import read_inventory
from rocmfleet.settings import Settings, read_settings

LOAD_DEADLINE = 300


@dataclass(frozen=True)
class HostEntry:
    name: str
    groups: tuple[str, ...]
    data: dict[str, Any]
    settings: Settings

    @property
    def is_sandbox(self) -> bool:
        # Only the YAML loader adds the folder, and it redirects the connection as it does.
        return isinstance(self.data.get("sandbox"), dict) and "folder" in self.data["sandbox"]

    @property
    def uses_stand_in(self) -> bool:
        return self.is_sandbox and self.data["sandbox"]["repositories"] == "stand-in"

    @property
    def catalog(self) -> Catalog:
        return load_catalog(self.settings.catalog)


def load_hosts(path: Path, limits: tuple[str, ...] = ()) -> list[HostEntry]:
    if path.is_dir():
        raise InputError(f"{path}: a folder of inventories is not supported. Name one file in it.")
    if not path.is_file():
        raise InputError(f"{path}: no such inventory file. `rocmfleet init DIR` makes one.")
    found = _through_pyinfra(path, path) if path.suffix == ".py" else _from_ansible(path)
    hosts = [
        HostEntry(name, tuple(groups), data, read_settings(data, f"{path}: {name}: ".__add__))
        for name, groups, data in found
    ]
    if not hosts:
        raise InputError(f"{path}: no hosts. Add some to it.")
    return _limited(hosts, [part for limit in limits for part in limit.split(",") if part])


def _from_ansible(path: Path) -> list[tuple[str, list[str], dict[str, Any]]]:
    inventory = read_inventory(path)
    group_data = path.resolve().with_name("group_data")
    if not group_data.is_dir() and not Path("group_data").is_dir():
        return [
            (host, [*inventory.groups_of[host], path.stem], inventory.merged(host))
            for host in inventory.host_data
        ]
    # group_data is Python that a deploy would run, so pyinfra has to read it here too.
    with TemporaryDirectory() as folder:
        loader = Path(folder, f"{path.stem}.py")
        loader.write_text(
            "from rocmfleet.inventory import load_groups\n"
            f"globals().update(load_groups({str(path)!r}))\n"
        )
        return _through_pyinfra(loader, path, "--group-data", str(group_data))


def _through_pyinfra(
    file: Path, shown: Path, *options: str
) -> list[tuple[str, list[str], dict[str, Any]]]:
    # A subprocess, since importing pyinfra_cli patches the process and hangs fabric.
    command = [sys.executable, "-m", "pyinfra", *options, "--json", str(file), "debug-inventory"]
    try:
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=LOAD_DEADLINE
        )
        if result.returncode:
            last = result.stderr.strip().rpartition("\n")[2]
            ours = last.startswith("Error: ")
            raise InputError(last[7:] if ours else f"{shown}: {last}. Correct the inventory.")
        hosts = json.loads(result.stdout)
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{shown}: still loading after {LOAD_DEADLINE} s. Make it faster."
        ) from None
    except json.JSONDecodeError:
        raise InputError(f"{shown}: it prints while it loads. Print to standard error.") from None
    return [(host["name"], host["groups"], host["data"]) for host in hosts]


def _limited(hosts: list[HostEntry], patterns: list[str]) -> list[HostEntry]:
    def matches(host: HostEntry, pattern: str) -> bool:
        return pattern in ("all", *host.groups) or fnmatch(host.name, pattern)

    for pattern in patterns:
        if not any(matches(host, pattern) for host in hosts):
            known = {word for host in hosts for word in (host.name, *host.groups)}
            raise InputError(
                f"--limit {pattern} matches no host or group.{suggestion(pattern, known)}"
            )
    return [host for host in hosts if not patterns or any(matches(host, p) for p in patterns)]
