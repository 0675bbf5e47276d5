"""Starts and removes sandbox hosts."""

import json
import shutil
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from rocmfleet.errors import Failure, InputError
from rocmfleet.sandbox import images
from rocmfleet.sandbox.guest.facts import SERVERS, STAND_IN_ADDRESS, SYSTEMS
from rocmfleet.sandbox.records import SandboxHost
from rocmfleet.sandbox.tools import RUN_OPTIONS, podman, require_tools

BOOT_DEADLINE = 180
LABEL = "rocmfleet.sandbox"
NESTING = ("--privileged", "--cgroupns", "private", "--volume", "/var/lib/docker")


def start_all(hosts: list[SandboxHost], say: Callable[[str], None]) -> None:
    require_tools()
    world = images.ensure({SYSTEMS[host.spec.os].suite for host in hosts}, say)
    existing = _containers(hosts[0].sandbox_folder)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda host: _start(host, world, host.container in existing), hosts))


def remove(hosts: list[SandboxHost], whole_sandbox: bool) -> int:
    """The whole sandbox includes hosts that its inventory no longer lists."""
    folder = hosts[0].sandbox_folder
    names = _containers(folder) if shutil.which("podman") else []
    if not whole_sandbox:
        names = [host.container for host in hosts if host.container in names]
    if names:
        podman("rm", "--force", "--volumes", "--time", "0", *names)
    for path in [folder] if whole_sandbox else [host.folder for host in hosts]:
        shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        folder.parent.rmdir()
    return len(names)


def _containers(folder: Path) -> list[str]:
    return podman(
        "ps", "--all", "--filter", f"label={LABEL}={folder.name}", "--format", "{{.Names}}"
    ).split()


def _start(host: SandboxHost, world: Path, exists: bool) -> None:
    record = host.record()
    if exists and record:
        if any(record[key] != value for key, value in host.spec.model_dump(mode="json").items()):
            raise InputError(
                f"{host.name} was started with another `sandbox` value. "
                f"Remove it first with `rocmfleet sandbox down INV --limit {host.name}`."
            )
        port = record["port"]
        podman("start", host.container)
    else:
        port = _create(host, world)
    _await_ssh(host, port)


def _create(host: SandboxHost, world: Path) -> int:
    shutil.rmtree(host.folder, ignore_errors=True)
    shared = host.folder / "guest"
    shared.mkdir(parents=True)
    host.folder.chmod(0o700)
    (shared / "authorized_keys").write_text(_new_key(host.folder / "user_key"))
    (shared / "spec.json").write_text(host.spec.model_dump_json())
    host_key = _new_key(shared / "host_key")
    port = _run_on_free_port(host, world, shared)
    (host.folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {host_key}")
    host.save(port, json.loads((world / "fingerprints.json").read_text()))
    return port


def _run_on_free_port(host: SandboxHost, world: Path, shared: Path, tries: int = 3) -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = int(probe.getsockname()[1])
    hostname = host.name.replace(":", "-").replace("_", "-")[:63]
    try:
        podman(
            *("run", "--detach", "--replace", "--name", host.container, *RUN_OPTIONS),
            *(
                "--label",
                f"{LABEL}={host.sandbox_folder.name}",
                "--publish",
                f"127.0.0.1:{port}:22",
            ),
            # A reboot ends the container, and podman starts it again.
            *("--systemd=always", "--restart=always"),
            # For the mounts that lay made-up hardware over /sys and /proc.
            *("--cap-add", "SYS_ADMIN", "--security-opt", "apparmor=unconfined"),
            # For reading other users' open files, as root can on a real host.
            *("--cap-add", "SYS_PTRACE", "--cap-add", "AUDIT_WRITE"),
            *(NESTING if host.spec.docker else ()),
            *("--hostname", hostname, f"--add-host={hostname}:127.0.1.1"),
            *(f"--add-host={server}:{STAND_IN_ADDRESS}" for server in SERVERS),
            *("--volume", f"{world}:/sandbox/world:ro", "--volume", f"{shared}:/sandbox/host:ro"),
            *("--workdir", "/sandbox/world", images.image_name(SYSTEMS[host.spec.os].suite)),
            *("python3", "-B", "-m", "guest.boot"),
        )
    except Failure as failure:
        # Another program can take the port between the look and podman's bind.
        if tries > 1 and "address already in use" in str(failure):
            return _run_on_free_port(host, world, shared, tries - 1)
        raise
    return port


def _new_key(path: Path) -> str:
    key = Ed25519PrivateKey.generate()
    path.touch(0o600)
    path.write_bytes(
        key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.OpenSSH,
            serialization.NoEncryption(),
        )
    )
    public = key.public_key().public_bytes(
        serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
    )
    return f"{public.decode()}\n"


def _await_ssh(host: SandboxHost, port: int) -> None:
    give_up = time.monotonic() + BOOT_DEADLINE
    while time.monotonic() < give_up:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=5) as peer:
            if peer.recv(4) == b"SSH-":
                return
        time.sleep(0.3)
    raise Failure(
        f"{host.name} did not boot in {BOOT_DEADLINE} s. See: podman logs {host.container}"
    )
