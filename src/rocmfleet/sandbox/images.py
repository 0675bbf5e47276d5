"""Base images and the stand-in servers' content, built on first use and then cached."""

import fcntl
import hashlib
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from rocmfleet.errors import Failure
from rocmfleet.local import cache_folder
from rocmfleet.sandbox.tools import RUN_OPTIONS, podman, run

REPOSITORY = "localhost/rocmfleet-sandbox"
GUEST = Path(__file__).with_name("guest")
# A release moves to the second when its support ends.
MIRRORS = ("http://deb.debian.org/debian", "http://archive.debian.org/debian")
BASE = "systemd-sysv dbus openssh-server sudo python3 kmod procps ca-certificates"
# What DKMS depends on, here only to save each host the download.
BUILD_TOOLS = "gcc make libc6-dev dpkg-dev patch autoconf automake"
# The compiler behind the stand-in's hipcc.
CLANG = {"bullseye": "clang-13 lld-13 clang-tools-13", "bookworm": "clang-15 lld-15 clang-tools-15"}
WORLD_SUITE = "bookworm"


def _packages(suite: str) -> str:
    return f"{BASE} {BUILD_TOOLS} {CLANG.get(suite, '')}"


def image_name(suite: str) -> str:
    return f"{REPOSITORY}:{suite}-{hashlib.sha256(_packages(suite).encode()).hexdigest()[:8]}"


def ensure(suites: Iterable[str], say: Callable[[str], None]) -> Path:
    """Build what is missing, and return the folder that the stand-in servers serve."""
    folder = cache_folder() / "sandbox"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        # Another `sandbox up` holds this only for as long as its builds' deadlines allow.
        fcntl.flock(lock, fcntl.LOCK_EX)
        world = folder / f"world-{_guest_digest()}"
        needed = {*suites, *([] if world.exists() else [WORLD_SUITE])}
        present = podman("images", "--format", "{{.Repository}}:{{.Tag}}").split()
        if lacking := sorted(suite for suite in needed if image_name(suite) not in present):
            say(f"Building base images of Debian {', '.join(lacking)}. This takes minutes, once.")
            with ThreadPoolExecutor() as pool:
                list(pool.map(_build_image, lacking))
        if not world.exists():
            say("Building the stand-in for AMD's servers.")
            _build_world(world)
    return world


def remove_all() -> None:
    if images := podman("images", "--quiet", REPOSITORY).split():
        podman("rmi", *images)
    shutil.rmtree(cache_folder() / "sandbox", ignore_errors=True)


def _build_image(suite: str) -> None:
    with TemporaryDirectory(prefix="rocmfleet-", dir="/var/tmp") as folder:
        archive, failures = f"{folder}/{suite}.tar", []
        for mirror in MIRRORS:
            try:
                _bootstrap(suite, archive, mirror)
                podman("import", archive, image_name(suite), deadline=900)
                return
            except Failure as failure:
                failures.append(failure)
                if "404" not in str(failure):
                    break
    raise Failure(
        f"{failures[0]}\nCheck that Debian's archive is in reach and its keyring is recent."
    )


def _bootstrap(suite: str, archive: str, mirror: str) -> None:
    run(
        "mmdebstrap",
        "--variant=apt",
        f"--include={','.join(_packages(suite).split())}",
        "--skip=cleanup/apt/lists",
        '--aptopt=Acquire::Languages "none"',
        '--aptopt=APT::Install-Recommends "false"',
        "--dpkgopt=force-unsafe-io",
        "--keyring=/usr/share/keyrings/debian-archive-keyring.gpg",
        *(suite, archive, f"deb {mirror} {suite} main"),
        deadline=3600,
    )


def _guest_files() -> list[Path]:
    return sorted(p for p in GUEST.rglob("*") if p.is_file() and "__pycache__" not in p.parts)


def _guest_digest() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _guest_files())).hexdigest()[:10]


def _build_world(world: Path) -> None:
    partial = world.with_name("partial")
    shutil.rmtree(partial, ignore_errors=True)
    shutil.copytree(GUEST, partial / "guest", ignore=shutil.ignore_patterns("__pycache__"))
    podman(
        *("run", "--rm", *RUN_OPTIONS, "--volume", f"{partial}:/sandbox/world"),
        *(
            "--workdir",
            "/sandbox/world",
            image_name(WORLD_SUITE),
            "python3",
            "-B",
            "-m",
            "guest.build",
        ),
        deadline=1800,
    )
    partial.rename(world)
