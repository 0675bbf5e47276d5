"""Programs on the controller, each run with a deadline."""

import shutil
import subprocess
from collections.abc import Mapping

from rocmfleet.errors import Failure

PACKAGES = {
    "apt-get": "apt",
    "gpg": "gnupg",
    "podman": "podman uidmap",
    "mmdebstrap": "mmdebstrap debian-archive-keyring",
    "qemu-system-x86_64": "qemu-system-x86",
    "qemu-img": "qemu-utils",
    "xorrisofs": "xorriso",
}


def require_tools(*programs: str) -> None:
    if lacking := [name for name in programs if not shutil.which(name)]:
        packages = " ".join(PACKAGES.get(name, name) for name in lacking)
        raise Failure(f"This needs {', '.join(lacking)}. Run: sudo apt-get install {packages}")


def run(
    *command: str,
    deadline: int = 300,
    with_errors: bool = False,
    environment: Mapping[str, str] | None = None,
) -> str:
    try:
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=deadline,
            env=environment,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{command[0]} did not finish in {deadline} s. Try again.") from None
    if result.returncode:
        raise Failure(f"{command[0]} failed:\n{(result.stdout + result.stderr).strip()[-3000:]}")
    return result.stdout + (result.stderr if with_errors else "")
