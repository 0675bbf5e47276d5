"""Base images and the stand-in servers' content, built on first use and then cached."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rocmfleet.errors import Failure
from rocmfleet.local import cache_folder
from rocmfleet.programs import require_tools, run
from rocmfleet.sandbox.guest.facts import WORLD
from rocmfleet.sandbox.tools import Say, podman, run_once

REPOSITORY = "localhost/rocmfleet-sandbox"
GUEST = Path(__file__).with_name("guest")
BASE = "systemd-sysv dbus openssh-server sudo python3 kmod procps ca-certificates"
# What DKMS depends on, here only to save each host the download.
BUILD_TOOLS = "gcc make libc6-dev dpkg-dev patch autoconf automake"
# The compiler behind the stand-in's hipcc.
CLANG = {"bullseye": "clang-13 lld-13 clang-tools-13", "bookworm": "clang-15 lld-15 clang-tools-15"}
WORLD_SUITE = "bookworm"
# Suites whose image this process has already found.
_seen: set[str] = set()


def _packages(suite: str) -> str:
    return f"{BASE} {BUILD_TOOLS} {CLANG.get(suite, '')}"


def image_name(suite: str) -> str:
    return f"{REPOSITORY}:{suite}-{hashlib.sha256(_packages(suite).encode()).hexdigest()[:8]}"


@contextmanager
def building() -> Iterator[Path]:
    """The cache, for one builder at a time. Each holds it only as long as its deadlines allow."""
    folder = cache_folder() / "sandbox"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


def _present() -> list[str]:
    return podman("images", "--format", "{{.Repository}}:{{.Tag}}").split()


def debian_images(suites: Iterable[str], say: Say) -> None:
    if not (wanted := set(suites) - _seen):
        return
    require_tools("podman", "runc", "slirp4netns", "mmdebstrap")
    with building():
        present = _present()
        if lacking := sorted(suite for suite in wanted if image_name(suite) not in present):
            say(f"Building base images of Debian {', '.join(lacking)}. This takes minutes, once.")
            with ThreadPoolExecutor() as pool:
                list(pool.map(_build_image, lacking))
    _seen.update(wanted)


def debian_image(suite: str, say: Say) -> str:
    debian_images([suite], say)
    return image_name(suite)


def imported(archive: Path) -> str:
    """The image of a root file system whose file name begins with its checksum."""
    name = f"{REPOSITORY}:ubuntu-{archive.name.partition('-')[0]}"
    with building():
        if name not in _present():
            podman("import", str(archive), name, deadline=900)
    return name


def world(say: Say) -> Path:
    """The folder that the stand-in servers serve."""
    folder = cache_folder() / "sandbox" / f"world-{_guest_digest()}"
    if not folder.exists():
        image = debian_image(WORLD_SUITE, say)
        with building():
            if not folder.exists():
                say("Building the stand-in for AMD's servers.")
                _build_world(folder, image)
    return folder


def copy_guest(folder: Path) -> Path:
    shutil.copytree(GUEST, folder / "guest", ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def remove_all() -> None:
    if images := podman("images", "--quiet", REPOSITORY).split():
        podman("rmi", *images)
    shutil.rmtree(cache_folder() / "sandbox", ignore_errors=True)


def _build_image(suite: str) -> None:
    with TemporaryDirectory(prefix="rocmfleet-", dir="/var/tmp") as folder:
        try:
            _bootstrap(suite, f"{folder}/root.tar")
        except Failure as failure:
            raise Failure(
                f"{failure}\nCheck that debian-archive-keyring is recent. If Debian {suite} has "
                "left the main archive, set ROCMFLEET_DEBIAN_MIRROR to a mirror that has it."
            ) from None
        podman("import", f"{folder}/root.tar", image_name(suite), deadline=900)


def _bootstrap(suite: str, archive: str) -> None:
    mirror = os.environ.get("ROCMFLEET_DEBIAN_MIRROR")
    run(
        "mmdebstrap",
        "--variant=apt",
        f"--include={','.join(_packages(suite).split())}",
        "--skip=cleanup/apt/lists",
        '--aptopt=Acquire::Languages "none"',
        '--aptopt=APT::Install-Recommends "false"',
        "--dpkgopt=force-unsafe-io",
        "--keyring=/usr/share/keyrings/debian-archive-keyring.gpg",
        # The main suite alone: an old release's security index expires, and then fails apt.
        """--setup-hook=sed -i '2,$d' "$1/etc/apt/sources.list" """,
        *(suite, archive, *([mirror] if mirror else [])),
        deadline=3600,
    )


def _guest_files() -> list[Path]:
    return sorted(p for p in GUEST.rglob("*") if p.is_file() and "__pycache__" not in p.parts)


def _guest_digest() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _guest_files())).hexdigest()[:10]


def _build_world(folder: Path, image: str) -> None:
    partial = folder.with_name("partial")
    shutil.rmtree(partial, ignore_errors=True)
    place = (f"--volume={copy_guest(partial)}:{WORLD}", f"--workdir={WORLD}")
    run_once(*place, image, "python3", "-B", "-m", "guest.build")
    partial.rename(folder)
