"""Ansible's INI inventories: [group], [group:vars] and [group:children]."""

import ast
import re
import shlex
import warnings
from pathlib import Path
from typing import Any

from rocmfleet.errors import InputError
from rocmfleet.inventory.model import Inventory
from rocmfleet.yamlfile import MAX_DEPTH, Mapping

MAX_LINE = 100_000


def read_ini(inventory: Inventory, path: Path, text: str) -> None:
    group, kind = "ungrouped", "hosts"
    declared = {"all", "ungrouped"}
    mentioned: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        place = f"{path}:{number}"
        if len(line) > MAX_LINE:
            raise InputError(f"{place}: longer than {MAX_LINE} characters. Use host_vars.")
        if not line or line[0] in "#;":
            continue
        if heading := re.fullmatch(r"\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?", line):
            group, kind = heading[1], heading[2] or "hosts"
            if kind not in ("hosts", "vars", "children"):
                raise InputError(f"{place}: unknown section :{kind}. Use :vars or :children.")
            inventory.add_group(group, "all", place)
            declared |= set() if kind == "vars" else {group}
            mentioned.setdefault(group, place)
        elif kind == "children":
            child = line.partition("#")[0].strip()
            inventory.add_group(child, group, place)
            mentioned.setdefault(child, place)
        elif kind == "vars":
            _assign(inventory.groups[group].data, line, place)
        else:
            inventory.add_group(group, "all", place)
            _read_host(inventory, group, line, place)
    for name in (name for name in mentioned if name not in declared):
        raise InputError(f"{mentioned[name]}: there is no group {name}. Add a [{name}] section.")


def _read_host(inventory: Inventory, group: str, line: str, place: str) -> None:
    try:
        pattern, *assignments = shlex.split(line, comments=True)
    except ValueError:
        raise InputError(f"{place}: a quotation mark is not closed. Close it.") from None
    data = Mapping()
    for assignment in assignments:
        _assign(data, assignment, place)
    inventory.add_hosts(group, pattern, data, place)


def _assign(data: Mapping, text: str, place: str) -> None:
    key, found, value = (part.strip() for part in text.partition("="))
    if not found or not key:
        # The text is left out, since it may be the rest of a password.
        raise InputError(f"{place}: expected KEY=VALUE. Quote a value that has spaces.")
    if key in data:
        raise InputError(f"{place}: {key} is also at {data.places[key]}. Keep one.")
    data[key], data.places[key] = _value(value), place


def _value(text: str) -> Any:
    """A Python literal, as Ansible reads it, except that 3.10 stays the text that was typed."""
    if max(map(text.count, "[({-+")) > MAX_DEPTH:
        return text
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text, mode="eval")
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, float | complex | bytes):
                node.value = ast.get_source_segment(text, node)
        return ast.literal_eval(tree)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return text
