"""A sandbox host's first process: sets the host up once, makes up its hardware, starts systemd."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from .facts import FILES, PIP_CONF, REGISTRY, SYSTEMS, USER, WORLD
from .hardware import power_on

SHARED = Path("/sandbox/host")
SET_UP = Path("/var/lib/sandbox-set-up")


def main() -> None:
    os.environ["PATH"] = "/usr/sbin:/usr/bin:/sbin:/bin"
    spec = json.loads((SHARED / "spec.json").read_text())
    if not SET_UP.exists():
        _accounts()
        _stand_in_servers()
        if not spec["os"].startswith("debian"):
            _dress_as_ubuntu(spec["os"])
        _kernel(spec["kernel"] or SYSTEMS[spec["os"]].kernel)
        SET_UP.touch()
    power_on(spec["gpus"])
    os.chdir("/")
    os.execv("/sbin/init", ["/sbin/init"])


def _run(*command: str) -> None:
    subprocess.run(command, check=True)


def _replace(path: str, text: str, mode: int = 0o755) -> None:
    """Diverted, so that an upgrade of the real file does not undo it."""
    real = os.path.realpath(path)
    # Before the move to /usr was finished, dpkg knew some programs by their old path.
    owned = subprocess.run(["dpkg", "-S", real], capture_output=True).returncode == 0
    known = real if owned else real.removeprefix("/usr")
    _run("dpkg-divert", "--quiet", "--local", "--no-rename", "--add", known)
    os.rename(real, f"{real}.distrib")
    Path(real).write_text(text)
    os.chmod(real, mode)


def _accounts() -> None:
    for group in ("render", "video"):
        _run("groupadd", "--force", "--system", group)
    _run("useradd", "--create-home", "--shell", "/bin/bash", "--groups", "sudo,adm", USER)
    Path(f"/etc/sudoers.d/{USER}").write_text(f"{USER} ALL=(ALL) NOPASSWD: ALL\n")
    keys = Path(f"/home/{USER}/.ssh")
    keys.mkdir(mode=0o700)
    shutil.copy(SHARED / "authorized_keys", keys)
    _run("chown", "-R", f"{USER}:", str(keys))
    for shared_by_the_image in Path("/etc/ssh").glob("ssh_host_*"):
        shared_by_the_image.unlink()
    shutil.copy(SHARED / "host_key", "/etc/ssh/ssh_host_ed25519_key")
    Path("/etc/ssh/sshd_config.d/sandbox.conf").write_text(
        "HostKey /etc/ssh/ssh_host_ed25519_key\nPasswordAuthentication no\nLogLevel VERBOSE\n"
    )
    # Timers would take apt's lock at random; the rest cannot work in a container.
    _run("systemctl", "--quiet", "mask", "apt-daily.timer", "apt-daily-upgrade.timer",
         "systemd-modules-load.service", "systemd-sysctl.service", "systemd-binfmt.service",
         "proc-sys-fs-binfmt_misc.automount", "sys-kernel-config.mount", "sys-kernel-debug.mount",
         "sys-kernel-tracing.mount", "sys-fs-fuse-connections.mount", "dev-hugepages.mount",
         "console-getty.service", "getty.target", "systemd-logind.service")  # fmt: skip


def _stand_in_servers() -> None:
    shutil.copy(WORLD / "tls/ca.crt", "/usr/local/share/ca-certificates/sandbox.crt")
    # As update-ca-certificates would, without its seconds of work.
    with open("/etc/ssl/certs/ca-certificates.crt", "a") as bundle:
        bundle.write((WORLD / "tls/ca.crt").read_text())
    os.symlink("/usr/local/share/ca-certificates/sandbox.crt", "/etc/ssl/certs/sandbox.pem")
    Path("/etc/pip.conf").write_text(PIP_CONF)
    Path("/etc/docker").mkdir()
    mirrors = {"registry-mirrors": [f"https://{REGISTRY}"]}
    Path("/etc/docker/daemon.json").write_text(json.dumps(mirrors))
    for unit in ("stand-in.socket", "stand-in.service"):
        shutil.copy(FILES / unit, "/etc/systemd/system")
    _run("systemctl", "--quiet", "enable", "stand-in.socket")


def _dress_as_ubuntu(version: str) -> None:
    codename = SYSTEMS[version].codename
    fields = {
        "PRETTY_NAME": f'"Ubuntu {version} LTS (a Debian dressed as one)"',
        "NAME": '"Ubuntu"',
        "VERSION_ID": f'"{version}"',
        "VERSION_CODENAME": codename,
        "UBUNTU_CODENAME": codename,
        "ID": "ubuntu",
        "ID_LIKE": "debian",
    }
    _replace("/etc/os-release", "".join(f"{key}={text}\n" for key, text in fields.items()), 0o644)
    Path("/etc/environment").write_text(
        'PATH="/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/games"\n'
    )
    shutil.copy(WORLD / "ubuntu.gpg", "/usr/share/keyrings/ubuntu-archive-keyring.gpg")
    with open("/etc/apt/sources.list", "a") as sources:
        sources.write(
            "deb [signed-by=/usr/share/keyrings/ubuntu-archive-keyring.gpg] "
            f"https://archive.ubuntu.com/ubuntu {codename} main\n"
        )


def _kernel(kernel: str) -> None:
    for tool in ("uname", "dmesg"):
        _replace(f"/bin/{tool}", (FILES / tool).read_text())
    flavour = kernel.rpartition("-")[2]
    parts = ("firmware", f"image-{kernel}", f"modules-extra-{kernel}", f"image-{flavour}")
    names = ("sandbox-boot", *(f"linux-{part}" for part in parts))
    pool = WORLD / "www/archive.ubuntu.com/ubuntu/pool"
    _run("dpkg", "-i", *(str(next(pool.glob(f"{name}_*.deb"))) for name in names))


if __name__ == "__main__":
    main()
