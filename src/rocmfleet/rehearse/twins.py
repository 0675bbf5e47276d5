"""What the twin of a kind of host is, what it is asked for, and what it cannot prove."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rocmfleet.catalog import load_catalog
from rocmfleet.rehearse.kinds import Kind
from rocmfleet.resolve.target import INBOX, Target
from rocmfleet.resolve.upgrades import going_back
from rocmfleet.sandbox.guest.facts import KERNELS

# The settings that any release needs, to be reached at all.
REACHING = ("reboot", "gpus", "catalog", "signing_keys", "proxy", "no_proxy", "ca_file", "mirror")


@dataclass(frozen=True)
class Choices:
    """From the command line. None leaves it to the host."""

    engine: str | None = None
    repositories: str | None = None
    image: str | None = None


class Twin:
    def __init__(self, kind: Kind, choices: Choices) -> None:
        entry, self.kind = kind.hosts[0], kind
        self.name, self.catalog = entry.name, load_catalog(entry.settings.catalog)
        self._own = entry.data["sandbox"] if entry.is_sandbox else {}
        self.repositories = choices.repositories or self._own.get("repositories", "real")
        self.engine = choices.engine or ("vm" if choices.image else self._own.get("engine", "vm"))
        self._image = (choices.image or self._own.get("image")) if self.engine == "vm" else None
        self._fakes_hardware = (self.engine, self.repositories) == ("container", "stand-in")
        self._has_kernel = self.engine == "vm" or self._fakes_hardware
        self._has_docker = self.engine == "vm" or bool(self._own.get("docker"))

    @property
    def target(self) -> Target:
        assert self.kind.survey.resolution.target
        return self.kind.survey.resolution.target

    @property
    def system(self) -> str:
        state = self.kind.survey.state
        return state.os_version if state.os_id == "ubuntu" else f"debian-{state.os_version}"

    def sandbox(self) -> dict[str, Any]:
        state = self.kind.survey.state
        spec: dict[str, Any] = {"engine": self.engine, "repositories": self.repositories}
        spec |= {"image": self._image} if self._image else {}
        spec |= {} if self._image and self.repositories == "real" else {"os": self.system}
        if self._fakes_hardware:
            spec["gpus"] = [device.pci_id for device in state.devices]
            spec["kernel"] = state.kernel if state.kernel in KERNELS else None
        if self.engine == "vm":
            return spec | {"secure_boot": bool(self._own.get("secure_boot"))}
        return spec | {"docker": self._has_docker}

    def settings(self) -> dict[str, Any]:
        """The hosts' own, with `auto` as it came out for them, less what only they have."""
        asked, target = self.kind.survey.settings, self.target
        theirs = {"users", "cache", "os", "drain", *(["signing_keys"] if self._own else [])}
        values = asked.model_dump(mode="json", exclude_defaults=True, exclude=theirs)
        values |= {
            "release": target.release_name,
            "reboot": True,
            "gpus": list(asked.gpus) if self._fakes_hardware else self._gpus(),
            "access_group": asked.access_group and "users",
        }
        values |= {key: _full_path(values[key]) for key in ("catalog", "ca_file") if key in values}
        # With no host to go by, the twin's own kernel settles the driver.
        values |= {"driver": target.driver_name} if self.kind.survey.state.probed else {}
        for entry in (
            *values.get("environments", {}).values(),
            *values.get("containers", {}).values(),
        ):
            entry.pop("user", None)
            if entry.get("requirements") and not entry.get("git"):
                entry["requirements"] = _full_path(entry["requirements"])
        return self._within_reach(values)

    def settings_today(self) -> dict[str, Any] | None:
        """What brings a bare twin to the hosts' present release, whatever speaks against it."""
        today, new = self.kind.today, self.settings()
        if not today.release:
            return None
        values: dict[str, Any] = {key: new[key] for key in REACHING if key in new}
        values |= {
            "release": today.release,
            "extra_releases": list(today.extra_releases),
            "driver": today.driver or "auto",
        }
        values |= going_back(self.catalog, today.release, new.get("usecases", ["rocm"]))
        return self._within_reach(values)

    def _gpus(self) -> list[str]:
        return [card.pci_id or card.gfx or card.name for card in self.target.cards]

    def _within_reach(self, values: dict[str, Any]) -> dict[str, Any]:
        beyond = [] if self.engine == "vm" else ["sysctl"]
        beyond += [] if self._has_docker else ["containers"]
        if not self._has_kernel:
            beyond += ["kernel_args", "hold_kernel"]
            usecases = values.get("usecases", ["rocm"])
            plain = [name for name in usecases if not self.catalog.usecases[name].needs_dkms]
            values = values | {"driver": INBOX, "usecases": plain or ["lrt"]}
        return {key: value for key, value in values.items() if key not in beyond}

    def unproved(self) -> Iterator[str]:
        asked = self.kind.survey.settings
        yield "anything that needs a GPU"
        if self.repositories == "stand-in":
            yield "Ubuntu itself, and AMD's and PyTorch's real packages"
        if self.engine == "container":
            played = "which is played" if self._has_kernel else "which is left out"
            yield f"the driver under a real kernel, {played}"
            yield from ["rocm_sysctl"] if asked.sysctl else []
        if not self._has_kernel and (asked.kernel_args or asked.hold_kernel):
            yield "rocm_kernel_args and rocm_hold_kernel"
        if asked.containers and not self._has_docker:
            yield "rocm_containers, which need --engine vm"
        yield "the hosts' own accounts, and whatever else was put on them"


def _full_path(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
