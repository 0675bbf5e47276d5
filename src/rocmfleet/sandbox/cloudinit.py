"""The seed from which cloud-init sets up a VM, whichever image it boots."""

import json
from pathlib import Path
from typing import Any

from rocmfleet.sandbox.disks import write_disc
from rocmfleet.sandbox.guest.facts import USER, WORLD
from rocmfleet.sandbox.records import SandboxHost

READY, FAILED = "rocmfleet-sandbox: ready", "rocmfleet-sandbox: failed"


def write_seed(host: SandboxHost) -> Path:
    folder, seed = host.folder / "seed", host.folder / "seed.iso"
    folder.mkdir()
    identity = {"instance-id": host.container, "local-hostname": host.hostname}
    (folder / "meta-data").write_text(json.dumps(identity))
    (folder / "user-data").write_text(f"#cloud-config\n{json.dumps(_user_data(host))}\n")
    write_disc(folder, "cidata", seed)
    return seed


def _user_data(host: SandboxHost) -> dict[str, Any]:
    user = {"name": USER, "shell": "/bin/bash", "groups": "sudo, adm"}
    return {
        "users": [
            user
            | {
                "sudo": "ALL=(ALL) NOPASSWD: ALL",
                "ssh_authorized_keys": [(host.shared / "authorized_keys").read_text().strip()],
            }
        ],
        "ssh_keys": {
            "ed25519_private": (host.shared / "host_key").read_text(),
            "ed25519_public": (host.shared / "host_key.pub").read_text(),
        },
        "manage_etc_hosts": "localhost",
        "runcmd": [
            f"({_first_boot(host)}) && echo {READY} >/dev/ttyS0 || echo {FAILED} >/dev/ttyS0"
        ],
    }


def _first_boot(host: SandboxHost) -> str:
    steps = [
        # Its work is done, and it would slow every reboot.
        "touch /etc/cloud/cloud-init.disabled",
        # They would take apt's lock at random.
        "systemctl --quiet mask --now apt-daily.timer apt-daily-upgrade.timer",
    ]
    if host.spec.repositories == "stand-in":
        steps += [
            f"mkdir -p {WORLD}",
            f"echo LABEL=world {WORLD} iso9660 ro 0 0 >>/etc/fstab",
            f"mount {WORLD}",
            f"cd {WORLD}",
            f"python3 -B -m guest.vm {host.spec.os or 'debian'}",
        ]
    return " && ".join(steps)
