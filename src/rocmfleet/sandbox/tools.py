"""The local programs that the sandbox runs."""

import shutil
import subprocess

from rocmfleet.errors import Failure

PACKAGES = "podman runc slirp4netns uidmap mmdebstrap debian-archive-keyring"


def require_tools() -> None:
    if lacking := [
        t for t in ("podman", "runc", "slirp4netns", "mmdebstrap") if not shutil.which(t)
    ]:
        raise Failure(
            f"The sandbox needs {', '.join(lacking)}. Run: sudo apt-get install {PACKAGES}"
        )


def run(*command: str, deadline: int = 300) -> str:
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
    return result.stdout


def podman(*arguments: str, deadline: int = 300) -> str:
    # crun refuses machines that mix both versions of cgroups.
    return run("podman", "--runtime", "runc", *arguments, deadline=deadline)


# podman's own limits are above what some machines grant.
RUN_OPTIONS = (
    "--ulimit",
    "nofile=4096:4096",
    "--ulimit",
    "nproc=4096:4096",
    "--network",
    "slirp4netns",
)
