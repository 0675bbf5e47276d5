"""Commands on one host over pyinfra's connection, each with a deadline."""

import secrets
import tarfile
import time
from collections.abc import Callable
from datetime import datetime, timezone
from io import BytesIO
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import gevent
from paramiko import SSHException
from pyinfra.api import Host, StringCommand
from pyinfra.api.arguments import CONNECTOR_ARGUMENT_KEYS, pop_global_arguments
from pyinfra.api.exceptions import ConnectError
from pyinfra.connectors.util import clear_askpass_cache

from rocmfleet import paths, probe, ssh
from rocmfleet.errors import Failure
from rocmfleet.local import who_we_are
from rocmfleet.probe import HostState
from rocmfleet.settings import Settings
from rocmfleet.shell import Value, bash, printable, resource

T = TypeVar("T")
RECONNECT_DEADLINE, TRANSFER_DEADLINE = 120, 1800


class ConnectionLost(Failure):
    pass


class Remote:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.token = secrets.token_hex(8)
        # What every script on this host is told.
        self.variables: dict[str, Value] = {}
        transport = self._tune()
        self.sudo = not transport or transport.get_username() != "root"
        known, _ = pop_global_arguments(host.state, host, {"_sudo": self.sudo})
        self._arguments: dict[str, Any] = {
            key: value for key, value in known.items() if key in CONNECTOR_ARGUMENT_KEYS
        }

    def _tune(self) -> Any:
        client = getattr(self.host.connector, "client", None)
        transport = client.get_transport() if client else None
        if transport:
            ssh.tune(transport)
        return transport

    def _bounded(self, action: Callable[[], T], deadline: int) -> T:
        # pyinfra's own timeout covers neither opening a channel nor a file transfer.
        try:
            with gevent.Timeout(deadline, TimeoutError(f"no answer in {deadline} s")):
                return action()
        except (OSError, EOFError, SSHException, ConnectError) as error:
            raise ConnectionLost(f"The connection failed ({str(error) or 'closed'}).") from None

    def run(self, command: str, deadline: int = 60, as_root: bool = True, typed: str = "") -> str:
        arguments = {**self._arguments, "_sudo": self.sudo and as_root, "_timeout": deadline}
        arguments |= {"_stdin": typed} if typed else {}
        ok, output = self._bounded(
            lambda: self.host.run_shell_command(StringCommand(command), **arguments), deadline
        )
        if ok:
            return output.stdout
        if not output.stderr:
            raise ConnectionLost("The connection closed during a command.")
        raise Failure(printable(output.stderr[-2000:]))

    def change(self, script: str, deadline: int = 60, typed: str = "") -> str:
        """Run bash text, if this deploy still holds the host."""
        fenced = resource(__package__, "fence.sh") + script
        command = bash(fenced, {"holder": paths.HOLDER, "token": self.token})
        return self.run(command, deadline, typed=typed)

    def keep_hold(self) -> None:
        """For a long wait on the controller, in which the hold would lapse."""
        try:
            self.change("")
        except ConnectionLost:
            if not self.reconnect_until(lambda: True, RECONNECT_DEADLINE):
                raise

    def probe(self, settings: Settings) -> HostState:
        request = probe.Probe(settings)
        return request.read(self.run(request.command, probe.DEADLINE))

    def claim(self, seen: HostState | None = None) -> None:
        """Hold the host against other deploys, if none has had it since `seen` or a reboot."""
        since = datetime.now(timezone.utc).strftime("%Y-%m-%d %H:%M UTC")
        variables: dict[str, Value] = {
            "holder": paths.HOLDER,
            "lease": paths.LEASE,
            "token": self.token,
            "who": f"{who_we_are()} since {since}",
            "expected": seen.health.claim if seen else "",
            "boot_id": seen.boot_id if seen else "",
        }
        script = resource(probe.__name__, "holder.sh") + resource(__package__, "claim.sh")
        self.run(bash(script, variables))

    def download(self, remote_path: str, local_path: str) -> None:
        self._bounded(lambda: self.host.get_file(remote_path, local_path), TRANSFER_DEADLINE)

    def upload(self, local_path: str) -> str:
        """Copy a file to a new temporary one on the host, and return that one's path."""
        path = self.run("mktemp -p /var/tmp rocmfleet.XXXXXXXX", as_root=False).split()[-1]
        self._bounded(lambda: self.host.put_file(local_path, path), TRANSFER_DEADLINE)
        return path

    def upload_texts(self, texts: dict[str, str]) -> str:
        """As one private archive, since a command line would reach sudo's log, secrets and all."""
        with NamedTemporaryFile() as file:
            with tarfile.open(fileobj=file, mode="w") as archive:
                for name, text in texts.items():
                    entry = tarfile.TarInfo(name)
                    entry.size = len(text.encode())
                    archive.addfile(entry, BytesIO(text.encode()))
            file.flush()
            return self.upload(file.name)

    def reconnect_until(self, ready: Callable[[], bool], deadline: int) -> bool:
        """Connect afresh, again and again, until `ready` holds or the time is up."""
        give_up = time.monotonic() + deadline
        while time.monotonic() < give_up:
            if client := getattr(self.host.connector, "client", None):
                client.close()
            clear_askpass_cache(self.host)
            self.host.disconnect()
            gevent.sleep(1)
            try:
                self._bounded(self.host.connector.connect, 45)
                self.host.connected = True
                self._tune()
                if ready():
                    break
            except Failure:
                gevent.sleep(1)
        else:
            return False
        self.claim()
        return True


_remotes: WeakKeyDictionary[Host, Remote] = WeakKeyDictionary()


def remote_of(host: Host) -> Remote:
    if host not in _remotes:
        _remotes[host] = Remote(host)
    return _remotes[host]
