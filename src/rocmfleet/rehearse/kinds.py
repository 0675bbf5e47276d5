"""Sorts hosts into kinds that one twin can stand for."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass

from rocmfleet.catalog import load_catalog
from rocmfleet.errors import Failure
from rocmfleet.fleet.connection import open_host
from rocmfleet.fleet.survey import Survey, in_parallel, survey
from rocmfleet.inventory.hosts import HostEntry
from rocmfleet.probe.state import Device, HostState
from rocmfleet.resolve.installed import Installed, what_is_installed
from rocmfleet.shell import printable

PROBES_AT_ONCE = 40
# These do not change what a twin goes through.
PER_HOST = {"cache", "signing_keys", "reboot"}


@dataclass(frozen=True)
class Kind:
    hosts: tuple[HostEntry, ...]
    survey: Survey
    # Empty under --clean.
    today: Installed


def sort_hosts(hosts: list[HostEntry], clean: bool) -> tuple[list[Kind], dict[str, str]]:
    """The kinds, and why each of the other hosts cannot be rehearsed."""
    looks = in_parallel(lambda entry: _look(entry, clean), hosts, PROBES_AT_ONCE)
    alike: dict[object, list[Kind]] = defaultdict(list)
    left_out = {}
    for entry, found in zip(hosts, looks, strict=True):
        if isinstance(found, str):
            left_out[entry.name] = printable(found)
        elif found.lasting_refusals:
            left_out[entry.name] = printable(" ".join(map(str, found.lasting_refusals)))
        else:
            catalog = load_catalog(entry.settings.catalog)
            today = Installed() if clean else what_is_installed(found.state, catalog)
            own = Kind((entry,), found, today)
            alike[_likeness(own)].append(own)
    kinds = [
        Kind(tuple(own.hosts[0] for own in group), group[0].survey, group[0].today)
        for group in alike.values()
    ]
    return kinds, left_out


def _likeness(kind: Kind) -> object:
    state, (entry,) = kind.survey.state, kind.hosts
    sandbox = entry.data["sandbox"] if entry.is_sandbox else {}
    return (
        (state.os_id, state.os_version),
        tuple(sorted(device.pci_id for device in state.devices)),
        kind.today,
        entry.settings.model_dump_json(exclude=PER_HOST),
        # `auto` may come out differently, as under another kernel.
        str(kind.survey.resolution.target),
        tuple(sandbox.get(key) for key in ("engine", "repositories", "image", "secure_boot")),
    )


def _look(entry: HostEntry, clean: bool) -> Survey | str:
    if clean and (stated := _as_stated(entry)):
        return Survey.of(entry.settings, stated)
    try:
        host = open_host(entry)
        with closing(host.backend):
            return survey(host, entry.settings)
    except Failure as failure:
        return f"{failure}." + (" With rocm_os and rocm_gpus set, it needs no contact." * clean)


def _as_stated(entry: HostEntry) -> HostState | None:
    sandbox = entry.data["sandbox"] if entry.is_sandbox else {}
    system, gpus = sandbox.get("os") or entry.settings.os, sandbox.get("gpus", ())
    if not system or not (gpus or entry.settings.gpus):
        return None
    codename, row = load_catalog(entry.settings.catalog).system(system)
    devices = tuple(Device(f"0000:{bus:02x}:00.0", gpu) for bus, gpu in enumerate(gpus, start=1))
    kernel = sandbox.get("kernel")
    return HostState(
        row.id, row.version, codename, devices=devices, kernel=kernel, next_kernel=kernel
    )
