"""A testinfra host over a fabric connection."""

import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import fabric
import testinfra.host
from invoke.exceptions import CommandTimedOut
from paramiko import SSHException
from testinfra.backend.base import BaseBackend

from rocmfleet import ssh
from rocmfleet.errors import Failure
from rocmfleet.inventory.hosts import HostEntry
from rocmfleet.sandbox.records import NOT_STARTED

# The longest check compiles a HIP program.
COMMAND_DEADLINE = 300


class _Runner(fabric.Remote):  # type: ignore[misc]
    """Sends the input whole, then ends it. fabric's own way races a command that exits early."""

    typed = ""

    def start(self, *arguments: Any, **options: Any) -> None:
        super().start(*arguments, **options)
        with suppress(OSError):
            self.channel.sendall(self.typed.encode())
            self.channel.shutdown_write()


class FabricBackend(BaseBackend):  # type: ignore[misc]
    NAME = "fabric"

    def __init__(self, entry: HostEntry) -> None:
        super().__init__(entry.name)
        if entry.data.get("ssh_hostname") == NOT_STARTED:
            raise Failure("this sandbox host is not started (`rocmfleet sandbox up INV` does that)")
        self._password = entry.data.get("_sudo_password")
        try:
            client = ssh.connect(entry.name, entry.data)
        except Exception as error:
            # Keys, ssh_config and the network each raise their own kinds.
            raise Failure(f"could not connect: {error or type(error).__name__}") from None
        self._connection = fabric.Connection(entry.name, config=fabric.Config(lazy=True))
        self._connection.client, self._connection.transport = client, client.get_transport()
        self._is_root = self._connection.transport.get_username() == "root"

    def get_sudo_command(self, command: str, sudo_user: str | None) -> str:
        user, shell = sudo_user or "root", ["sh", "-c", command]
        if self._is_root:
            return shlex.join(["/sbin/runuser", "-u", user, "--", *shell])
        asking = ["-k", "-S", "-p", ""] if self._password else ["-n"]
        return shlex.join(["sudo", *asking, "-u", user, *shell])

    def run(self, command: str, *args: str, deadline: int = COMMAND_DEADLINE, **_: Any) -> Any:
        line = self.get_command(command, *args)
        runner = _Runner(context=self._connection, inline_env=True)
        runner.typed = f"{self._password}\n" if self._password and "sudo -k -S " in line else ""
        try:
            if not self._connection.is_connected:
                raise EOFError("closed")
            result = runner.run(
                shlex.join(["sh", "-c", line]),
                hide=True,
                warn=True,
                timeout=deadline,
                in_stream=False,
            )
        except CommandTimedOut:
            raise Failure(f"no answer in {deadline} s") from None
        except (OSError, EOFError, SSHException) as error:
            raise Failure(f"the connection failed: {error or 'closed'}") from None
        return self.result(result.exited, self.encode(line), result.stdout, result.stderr)

    def close(self) -> None:
        self._connection.client.close()


@contextmanager
def connected(entry: HostEntry) -> Iterator[Any]:
    with closing(FabricBackend(entry)) as backend:
        host = testinfra.host.Host(backend)
        backend.set_host(host)
        yield host
