"""Hosts, groups and variables, with Ansible's precedence."""

import re
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from rocmfleet.errors import InputError
from rocmfleet.inventory.patterns import MAX_HOSTS, expand
from rocmfleet.yamlfile import Mapping

PRIORITY = "ansible_group_priority"


@dataclass
class Group:
    hosts: list[str] = field(default_factory=list)
    data: Mapping = field(default_factory=Mapping)
    parents: set[str] = field(default_factory=set)


@dataclass
class Inventory:
    path: Path
    # Once settled, in rising precedence, each with the hosts of its children too.
    groups: dict[str, Group] = field(default_factory=lambda: {"all": Group()})
    host_data: dict[str, Mapping] = field(default_factory=dict)
    groups_of: dict[str, list[str]] = field(default_factory=dict)
    not_started: list[str] = field(default_factory=list)

    def add_group(self, name: str, parent: str, place: str) -> Group:
        if not re.fullmatch(r"[^\W_][\w.-]*", name):
            raise InputError(
                f"{place}: {name!r} cannot name a group. Use letters, digits, _ and -."
            )
        group = self.groups.setdefault(name, Group())
        group.parents |= set() if name == parent == "all" else {parent}
        return group

    def add_hosts(self, group: str, pattern: str, data: Mapping, place: str) -> None:
        for host, port in expand(pattern, place):
            own = self.host_data.setdefault(host, Mapping())
            if port:
                own["ansible_port"], own.places["ansible_port"] = port, place
            own.take(data)
            self.groups[group].hosts.append(host)
            if len(self.host_data) > MAX_HOSTS:
                raise InputError(f"{place}: more than {MAX_HOSTS} hosts. Split the inventory.")

    def merged(self, host: str) -> Mapping:
        result = Mapping()
        for layer in (*(self.groups[g].data for g in self.groups_of[host]), self.host_data[host]):
            result.take(layer)
        return result

    def settle(self) -> None:
        """A child group outranks its parents, and equals rank by priority and then by name."""
        self._gather_ungrouped()
        depth = self._depths()
        priority = {name: _priority(group.data) for name, group in self.groups.items()}
        order = sorted(self.groups, key=lambda name: (depth[name], priority[name], name))
        for group in (self.groups[name] for name in reversed(order)):
            group.hosts = list(dict.fromkeys(group.hosts))
            for parent in group.parents:
                self.groups[parent].hosts += group.hosts
        self.groups = {name: self.groups[name] for name in order}
        for name, group in self.groups.items():
            for host in group.hosts:
                self.groups_of.setdefault(host, []).append(name)

    def _gather_ungrouped(self) -> None:
        named = (group for name, group in self.groups.items() if name not in ("all", "ungrouped"))
        grouped = {host for group in named for host in group.hosts}
        rest = [host for host in self.host_data if host not in grouped]
        if rest or "ungrouped" in self.groups:
            self.add_group("ungrouped", "all", str(self.path)).hosts = rest

    def _depths(self) -> dict[str, int]:
        waiting = {name: set(group.parents) for name, group in self.groups.items()}
        depth: dict[str, int] = {}
        try:
            for name in TopologicalSorter(waiting).static_order():
                depth[name] = 1 + max((depth[parent] for parent in waiting[name]), default=0)
        except CycleError as loop:
            names = ", ".join(dict.fromkeys(loop.args[1]))
            raise InputError(
                f"{self.path}: the groups {names} hold each other. Break the loop."
            ) from None
        return depth


def _priority(data: Mapping) -> int:
    if not re.fullmatch(r"-?\d{1,9}", value := str(data.pop(PRIORITY, 1))):
        raise InputError(f"{data.places[PRIORITY]}: {PRIORITY} is no whole number. Give one.")
    return int(value)
