"""podman, as the sandbox runs it."""

import secrets
import socket
from collections.abc import Callable
from contextlib import suppress

from rocmfleet.programs import run

Say = Callable[[str], None]
# podman's own limits are above what some machines grant.
RUN_OPTIONS = ("--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096", "--network=slirp4netns")
MOUNT_OPTIONS = ("--cap-add", "SYS_ADMIN", "--security-opt", "apparmor=unconfined")


def podman(*arguments: str, deadline: int = 300, with_errors: bool = False) -> str:
    # crun refuses machines that mix both versions of cgroups.
    return run("podman", "--runtime=runc", *arguments, deadline=deadline, with_errors=with_errors)


def run_once(*arguments: str) -> None:
    """A container for one job. It would outlive an interrupted podman."""
    name = f"rocmfleet-build-{secrets.token_hex(4)}"
    try:
        podman("run", "--name", name, *RUN_OPTIONS, *arguments, deadline=3600)
    finally:
        podman("rm", "--force", "--ignore", "--time", "0", name)


def answers_ssh(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=5) as peer:
        return peer.recv(4) == b"SSH-"
    return False
