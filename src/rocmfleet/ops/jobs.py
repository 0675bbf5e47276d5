"""Steps that outlive a dropped connection, show progress and end within a deadline."""

import base64
import re
import secrets
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial

from pyinfra import logger
from pyinfra.api import FunctionCommand, Host, State, operation

from rocmfleet import ledger, paths
from rocmfleet.errors import Failure, InputError, masked
from rocmfleet.ops.remote import RECONNECT_DEADLINE, ConnectionLost, Remote, remote_of
from rocmfleet.ops.steps import add_step
from rocmfleet.shell import Value, resource, with_variables

POLL_SECONDS = 15
TIMED_OUT = ("124", "137")


@operation()
def _call(function: Callable[[Remote], object]) -> Generator[FunctionCommand]:
    def run(state: State, host: Host) -> bool:
        try:
            function(remote_of(host))
        except (Failure, InputError) as failure:
            for line in str(failure).splitlines():
                # pyinfra would take a line with an arrow, as Docker prints, for a heading.
                host.log(re.sub("-+>", "->", line), logger.error)
            return False
        return True

    yield FunctionCommand(run, (), {})


def call(name: str, function: Callable[[Remote], object], deadline: int) -> None:
    """Add an operation that runs `function` in its turn. A Failure fails this host alone."""
    add_step(name, lambda: _call(function=function, name=name, _timeout=deadline))


@dataclass(frozen=True)
class Script:
    """A bash file in a role's scripts folder. It runs as root, after ops/prelude.sh."""

    package: str
    file: str
    deadline: int = 600
    uses_apt: bool = False
    uses_projects: bool = False

    def add(self, name: str, /, **variables: Value) -> None:
        """Add it to the plan as an operation."""
        margin = RECONNECT_DEADLINE + 120
        call(name, lambda remote: self.run(remote, name, **variables), self.deadline + margin)

    def run(self, remote: Remote, title: str, /, **variables: Value) -> str:
        """Run it now, and return the end of its output."""
        job_id = secrets.token_hex(8)
        job: dict[str, Value] = {"id": job_id, "title": title, "deadline": self.deadline}
        job |= {"step_lock": paths.STEP_LOCK}
        starter = with_variables(resource(__package__, "job.sh"), job | {"wait": POLL_SECONDS})
        text = self._text(variables | remote.variables).encode("utf-8", "surrogateescape")
        # By standard input, since a command line would reach sudo's log.
        poll = partial(remote.change, starter, POLL_SECONDS + 30, base64.b64encode(text).decode())
        status, log = _follow(remote, job_id, poll)
        if status in TIMED_OUT:
            log += f"\nStopped after {self.deadline} s, or killed."
        if status != "0":
            raise Failure(f"{log}\n{title}: failed. The host's /var/log/rocmfleet.log has it all.")
        return log

    def _text(self, variables: dict[str, Value]) -> str:
        parts = [
            resource(__package__, "prelude.sh"),
            *(resource(__package__, name) for name in ("dpkg.sh", "apt.sh") if self.uses_apt),
            resource(__package__, "project.sh") if self.uses_projects else "",
            resource(self.package, f"scripts/{self.file}"),
        ]
        common: dict[str, Value] = {
            "ledger": paths.LEDGER,
            "ledger_format": ledger.FORMAT,
            "proxy_file": paths.PROXY,
            "ca": paths.CA,
            "reboot_due": paths.REBOOT_DUE,
        }
        return with_variables("\n".join(parts), common | variables)


def _follow(remote: Remote, job_id: str, poll: Callable[[], str]) -> tuple[str, str]:
    shown = ""
    while True:
        try:
            answer = poll()
        except ConnectionLost as lost:
            remote.host.log(f"{lost} The step goes on; reconnecting.", logger.warning)
            if remote.reconnect_until(lambda: True, RECONNECT_DEADLINE):
                continue
            raise ConnectionLost("The host did not come back. Run again when it does.") from None
        match = re.search(rf"{job_id} (?:running|exit (\d+))\n?(.*)", answer, re.DOTALL)
        if not match:
            raise Failure("The host's answer about a running step could not be read.")
        if match[1]:
            return match[1], masked(match[2].strip())
        if match[2] != shown:
            remote.host.log(f"... {masked(shown := match[2])}")
