"""Taking a host out of its scheduler's hands, and giving it back."""

import os
import re
import shlex
from typing import Protocol

from rocmfleet.errors import Failure
from rocmfleet.inventory.hosts import HostEntry
from rocmfleet.programs import run
from rocmfleet.settings.drain import DrainCommands
from rocmfleet.upgrade.control import as_root

OURS = "rocmfleet"
# Slurm's own words for a node that went away, which may replace ours during the reboot.
REBOOT_REASONS = ("Node unexpectedly rebooted", "Not responding")


class Drain(Protocol):
    def taken_by_another(self) -> str | None:
        """Why it is already out of service, if that is not our doing."""

    def drain(self, reason: str) -> None: ...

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

    def drain(self, reason: str) -> None:
        pass

    def jobs(self) -> list[str]:
        return []

    def resume(self) -> None:
        pass


class Slurm:
    # The names under which this machine's slurmd is known.
    NODE = 'node=$(scontrol show aliases | tr " " ,); node=${node:-$(hostname -s)}'

    def __init__(self, entry: HostEntry) -> None:
        self._entry = entry

    def _run(self, command: str) -> str:
        return as_root(self._entry, f"PATH=$PATH:/usr/local/bin; {self.NODE}; {command}")

    def _reason(self) -> str | None:
        node = self._run('scontrol show node "$node"')
        if not re.search(r"\bState=\S*(DRAIN|DOWN|FAIL)", node):
            return None
        reason = re.search(r"^\s*Reason=(.*?)(?: \[\S+@\S+\])?$", node, re.MULTILINE)
        return reason[1] if reason else "no reason given"

    def taken_by_another(self) -> str | None:
        reason = self._reason()
        return None if not reason or reason.startswith(OURS) else reason

    def _taken_since(self) -> str | None:
        reason = self.taken_by_another()
        return None if reason in REBOOT_REASONS else reason

    def drain(self, reason: str) -> None:
        if not self._taken_since():
            words = shlex.quote(f"Reason={OURS}: {reason}")
            self._run(f'scontrol update NodeName="$node" State=DRAIN {words}')

    def jobs(self) -> list[str]:
        return self._run(
            'squeue --all --noheader --nodelist "$node" --format "job %i"'
        ).splitlines()

    def resume(self) -> str | None:
        # slurmd reads the GPUs through ROCm as it starts. With too few, Slurm drains it again.
        self._run("systemctl try-restart slurmd")
        if reason := self._taken_since():
            return reason
        if self._reason():
            self._run('scontrol update NodeName="$node" State=RESUME')
        return None


class Commands:
    def __init__(self, entry: HostEntry, commands: DrainCommands, deadline: int) -> None:
        self._entry, self._commands, self._deadline = entry, commands, deadline

    def _run(self, command: str, reason: str = "") -> str:
        values = {"HOST": self._entry.name, "REASON": f"{OURS}: {reason}"}
        if self._commands.run_on == "controller":
            environment = {**os.environ, **values}
            return run("sh", "-c", command, deadline=self._deadline, environment=environment)
        words = ["env", *(f"{name}={value}" for name, value in values.items()), "sh", "-c", command]
        return as_root(self._entry, shlex.join(words), self._deadline)

    def taken_by_another(self) -> str | None:
        return self._commands.status and self._run(self._commands.status).strip()

    def drain(self, reason: str) -> None:
        try:
            self._run(self._commands.drain, reason)
        except Failure as failure:
            raise Failure(f"the drain command failed: {failure}") from None

    def jobs(self) -> list[str]:
        return []

    def resume(self) -> None:
        self._run(self._commands.resume)
