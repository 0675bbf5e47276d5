"""The local programs that the sandbox runs."""

import secrets
import shutil
import socket
import subprocess
from collections.abc import Callable
from contextlib import suppress

from rocmfleet.errors import Failure

Say = Callable[[str], None]
PACKAGES = {
    "podman": "podman uidmap",
    "mmdebstrap": "mmdebstrap debian-archive-keyring",
    "qemu-system-x86_64": "qemu-system-x86",
    "qemu-img": "qemu-utils",
    "xorrisofs": "xorriso",
}
# podman's own limits are above what some machines grant.
RUN_OPTIONS = ("--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096", "--network=slirp4netns")
MOUNT_OPTIONS = ("--cap-add", "SYS_ADMIN", "--security-opt", "apparmor=unconfined")


def require_tools(*programs: str) -> None:
    if lacking := [name for name in programs if not shutil.which(name)]:
        packages = " ".join(PACKAGES.get(name, name) for name in lacking)
        raise Failure(
            f"The sandbox needs {', '.join(lacking)}. Run: sudo apt-get install {packages}"
        )


def run(*command: str, deadline: int = 300, with_errors: bool = False) -> str:
    try:
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=deadline,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{command[0]} did not finish in {deadline} s. Try again.") from None
    if result.returncode:
        raise Failure(f"{command[0]} failed:\n{(result.stdout + result.stderr).strip()[-3000:]}")
    return result.stdout + (result.stderr if with_errors else "")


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
