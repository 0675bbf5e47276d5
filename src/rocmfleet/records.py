"""The JSON files that rocmfleet keeps on a host. docs/architecture.md has their formats."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rocmfleet.settings import Settings

FORMAT = 1
# What shapes a host, and not how it is reached or what this one run may do.
SHAPING = {
    *("extra_releases", "usecases", "method", "accept_eula", "gpus", "rebuild", "rebuild_sources"),
    *("frameworks", "environments", "containers", "access_group", "miopen_cache"),
    *("hold_kernel", "kernel_args", "sysctl", "mirror"),
}
WORKLOADS = ("environments", "containers")


@dataclass(frozen=True)
class Deployed:
    """The settings of a deploy that ran to its end, with `auto` as it came out."""

    settings: dict[str, Any]
    # For each file that was read on the controller: its requirements, and its constraints.
    requirements: dict[str, list[list[str]]]

    @classmethod
    def of(cls, settings: Settings, release: str, driver: str) -> "Deployed":
        values = settings.model_dump(mode="json", include=SHAPING, exclude_defaults=True)
        local = {
            name: own
            for name, own in settings.workloads.items()
            if own.requirements and not own.git
        }
        for entries in (values.get(kind, {}) for kind in WORKLOADS):
            for name in set(entries) & set(local):
                del entries[name]["requirements"]
        texts = {
            name: [
                [line.text for line in own.lines if line.constraint == kind]
                for kind in (False, True)
            ]
            for name, own in local.items()
        }
        return cls(values | {"release": release, "driver": driver}, texts)

    @classmethod
    def parse(cls, text: str | None) -> "Deployed | None":
        stored = _stored(text, "settings", "requirements")
        whole = stored and {"release", "driver"} <= set(stored["settings"])
        return cls(stored["settings"], stored["requirements"]) if stored and whole else None

    @property
    def text(self) -> str:
        stored = {"format": FORMAT, "settings": self.settings, "requirements": self.requirements}
        return json.dumps(stored, indent=1, sort_keys=True) + "\n"

    @property
    def release(self) -> str:
        return str(self.settings["release"])

    @property
    def driver(self) -> str:
        return str(self.settings["driver"])

    def as_data(self, scratch: Path) -> dict[str, Any]:
        """Every shaping setting, as host data. Requirements files are written to `scratch`."""
        values = (
            Settings.model_validate({}).model_dump(mode="json", include=SHAPING)
            | json.loads(self.text)["settings"]
        )
        for name, (lines, constraints) in self.requirements.items():
            (scratch / f"{name}.c").write_text("\n".join(constraints))
            (scratch / f"{name}.txt").write_text("\n".join([*lines, f"-c {name}.c"]))
            entry = next(values[kind][name] for kind in WORKLOADS if name in values[kind])
            entry["requirements"] = str(scratch / f"{name}.txt")
        return {f"rocm_{key}": value for key, value in values.items()}

    def __str__(self) -> str:
        releases = " and ".join([self.release, *self.settings.get("extra_releases", ())])
        return f"{releases}, driver {self.driver}"


@dataclass(frozen=True)
class UpgradeLock:
    id: str
    who: str

    @classmethod
    def parse(cls, text: str | None) -> "UpgradeLock | None":
        if text is None:
            return None
        # One that cannot be read still locks.
        stored = _stored(text, "id", "who") or {"id": "", "who": "someone unknown"}
        return cls(str(stored["id"]), str(stored["who"]))

    @property
    def text(self) -> str:
        return json.dumps({"format": FORMAT, "id": self.id, "who": self.who})


def _stored(text: str | None, *keys: str) -> dict[str, Any] | None:
    try:
        stored = json.loads(text or "")
    except ValueError:
        return None
    readable = isinstance(stored, dict) and stored.get("format") == FORMAT
    return stored if readable and set(keys) <= set(stored) else None
