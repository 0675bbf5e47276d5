"""Taking a host out of its scheduler's hands, and giving it back."""

import os
import re
import shlex
import time
from typing import Protocol

from rocmfleet.errors import Failure
from rocmfleet.inventory.hosts import HostEntry
from rocmfleet.programs import run
from rocmfleet.settings.drain import DrainCommands
from rocmfleet.shell import bash, resource
from rocmfleet.upgrade.control import as_root

OURS = "rocmfleet"
REGISTRATION_DEADLINE, COMMAND_DEADLINE = 180, 120
# Slurm's own words for a node that went away, which may replace ours during the reboot.
REBOOT_REASONS = ("Node unexpectedly rebooted", "Not responding")


class Drain(Protocol):
    def taken_by_another(self) -> str | None:
        """Why it is already out of service, if that is not our doing."""

    def out_of_service(self) -> bool | None:
        """None where that cannot be told."""

    def drain(self, reason: str) -> None: ...

    def check(self) -> None:
        """Fails if the scheduler could not use the host as it now is."""

    def jobs(self) -> list[str]: ...

    def resume(self) -> str | None:
        """Returns why it stays out of service, if someone has since taken it."""


def drain_for(entry: HostEntry, deadline: int) -> Drain:
    asked = entry.settings.drain
    if isinstance(asked, DrainCommands):
        return Commands(entry, asked, deadline)
    return Slurm(entry) if asked else NoScheduler()


class NoScheduler:
    def taken_by_another(self) -> None:
        pass

    def out_of_service(self) -> None:
        pass

    def drain(self, reason: str) -> None:
        pass

    def check(self) -> None:
        pass

    def jobs(self) -> list[str]:
        return []

    def resume(self) -> None:
        pass


class Slurm:
    def __init__(self, entry: HostEntry) -> None:
        self._entry = entry

    def _run(self, action: str, reason: str = "") -> str:
        script = resource(__package__, "slurm.sh")
        return as_root(self._entry, bash(script, {"action": action, "reason": reason}))

    def _node(self) -> tuple[str, str | None]:
        """Its state, and the reason if that is out of service."""
        node = self._run("show")
        state = "".join(re.findall(r"\bState=(\S*)", node))
        reason = re.search(r"^\s*Reason=(.*?)(?: \[\S+@\S+\])?$", node, re.MULTILINE)
        out = re.search("DRAIN|DOWN|FAIL", state)
        return state, (reason[1] if reason else "no reason given") if out else None

    def taken_by_another(self) -> str | None:
        _, reason = self._node()
        return None if not reason or reason.startswith(OURS) else reason

    def out_of_service(self) -> bool:
        return "DRAIN" in self._node()[0]

    def drain(self, reason: str) -> None:
        state, present = self._node()
        if not present or present.startswith(OURS):
            self._run("drain", f"{OURS}: {reason}")
        elif "DRAIN" not in state:
            # A node that is only down may come back by itself.
            self._run("drain", present)

    def check(self) -> None:
        self._run("restart")
        give_up = time.monotonic() + REGISTRATION_DEADLINE
        while unfit := re.search(r"NOT_RESPONDING|INVALID_REG|\*", (node := self._node())[0]):
            if time.monotonic() > give_up:
                raise Failure(f"Slurm has the node as {unfit[0]}: {node[1]}")
            time.sleep(2)

    def jobs(self) -> list[str]:
        return self._run("list_jobs").splitlines()

    def resume(self) -> str | None:
        _, reason = self._node()
        if reason and not reason.startswith((OURS, *REBOOT_REASONS)):
            return reason
        if reason:
            self._run("resume")
        return None


class Commands:
    def __init__(self, entry: HostEntry, commands: DrainCommands, deadline: int) -> None:
        self._entry, self._commands, self._deadline = entry, commands, deadline

    def _run(self, command: str, reason: str = "", deadline: int = COMMAND_DEADLINE) -> str:
        values = {"HOST": self._entry.name, "REASON": f"{OURS}: {reason}"}
        if self._commands.run_on == "controller":
            environment = {**os.environ, **values}
            return run("sh", "-c", command, deadline=deadline, environment=environment)
        words = ["env", *(f"{name}={value}" for name, value in values.items()), "sh", "-c", command]
        return as_root(self._entry, shlex.join(words), deadline)

    def taken_by_another(self) -> str | None:
        return self._commands.status and self._run(self._commands.status).strip()

    def out_of_service(self) -> None:
        pass

    def check(self) -> None:
        pass

    def drain(self, reason: str) -> None:
        try:
            self._run(self._commands.drain, reason, max(self._deadline, COMMAND_DEADLINE))
        except Failure as failure:
            raise Failure(f"the drain command failed: {failure}") from None

    def jobs(self) -> list[str]:
        return []

    def resume(self) -> None:
        self._run(self._commands.resume)
