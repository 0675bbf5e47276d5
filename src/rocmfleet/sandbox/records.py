"""What a sandbox host is, and what the controller keeps about a started one."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from rocmfleet.errors import InputError
from rocmfleet.local import state_folder
from rocmfleet.sandbox.guest.facts import KERNELS, SYSTEMS, USER

__all__ = ["SYSTEMS", "SandboxHost", "host_data", "read_spec"]

FORMAT = 1
# Never resolves, so a host that is not started cannot be taken for a real one of the same name.
NOT_STARTED = "sandbox-host-not-started.invalid"


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    os: str
    gpus: tuple[
        Annotated[str, StringConstraints(pattern=r"^1002:[0-9a-fA-F]{4}$", to_lower=True)], ...
    ] = ()
    kernel: str | None = None
    docker: bool = False
    engine: Literal["container"] = "container"


def read_spec(value: Any, place: str) -> Spec:
    try:
        spec = Spec.model_validate(value)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"{place}: {'.'.join(['sandbox', *map(str, problem['loc'])])}: {problem['msg']}. "
            'Write it as sandbox: {os: "22.04", gpus: ["1002:73bf"]}.'
        ) from None
    for key, given, known in (("os", spec.os, list(SYSTEMS)), ("kernel", spec.kernel, KERNELS)):
        if given is not None and given not in known:
            raise InputError(
                f"{place}: sandbox.{key}: {given} is not on offer. Use {', '.join(known)}."
            )
    return spec


@dataclass(frozen=True)
class SandboxHost:
    name: str
    spec: Spec
    # One for each inventory file.
    sandbox_folder: Path

    @classmethod
    def from_data(cls, name: str, data: dict[str, Any]) -> "SandboxHost":
        spec = Spec.model_validate({key: value for key, value in data.items() if key != "folder"})
        return cls(name, spec, Path(data["folder"]))

    @property
    def folder(self) -> Path:
        return self.sandbox_folder / "hosts" / self.name

    @property
    def container(self) -> str:
        return f"rocmfleet-{self.sandbox_folder.name}-{self.name.replace(':', '-')}"

    def record(self) -> dict[str, Any] | None:
        path = self.folder / "host.json"
        try:
            record: dict[str, Any] = json.loads(path.read_text())
        except (OSError, ValueError):
            return None
        if record.get("format") != FORMAT:
            raise InputError(f"{path}: written by a later rocmfleet. Upgrade this one.")
        return record

    def save(self, port: int, signing_keys: list[str]) -> None:
        record = {"format": FORMAT, "port": port, "signing_keys": signing_keys}
        (self.folder / "host.json").write_text(json.dumps(record | self.spec.model_dump()))


def host_data(inventory: Path, name: str, spec: Spec) -> tuple[dict[str, Any], bool]:
    """What sends this one host's connections to its container, and whether that was started."""
    folder = state_folder() / hashlib.sha256(bytes(inventory.resolve())).hexdigest()[:10]
    host = SandboxHost(name, spec, folder)
    data: dict[str, Any] = {
        "sandbox": spec.model_dump(mode="json") | {"folder": str(folder)},
        "ssh_hostname": NOT_STARTED,
        "ssh_user": USER,
        # The user's own ssh_config could send 127.0.0.1 anywhere.
        "ssh_config_file": "/dev/null",
    }
    if not (record := host.record()):
        return data, False
    return data | {
        "ssh_hostname": "127.0.0.1",
        "ssh_port": record["port"],
        "ssh_key": str(host.folder / "user_key"),
        "ssh_known_hosts_file": str(host.folder / "known_hosts"),
        "ssh_strict_host_key_checking": "yes",
        "rocm_signing_keys": record["signing_keys"],
        "rocm_cache": str(folder / "cache"),
    }, True
