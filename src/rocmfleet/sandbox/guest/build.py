"""Builds all that the stand-in servers serve. Its CA and signing keys die with its container."""

import json
import subprocess

from .amdrocm import publish_amdrocm
from .debs import Key, write
from .facts import SERVERS, WORLD
from .frameworks import publish_frameworks
from .radeon import publish_radeon
from .registry import publish_registry
from .sources import publish_projects, publish_sources
from .ubuntu import publish_ubuntu

TOOLS = "git gnupg python3-pip python3-venv python3-wheel-whl"


def main() -> None:
    subprocess.run(f"apt-get -q update && apt-get -qy install {TOOLS}", shell=True, check=True)
    _certificates()
    radeon, amdrocm, ubuntu = Key("repo.radeon.com"), Key("repo.amd.com"), Key("Ubuntu")
    write(WORLD / "ubuntu.gpg", ubuntu.export())
    write(
        WORLD / "fingerprints.json", json.dumps([radeon.fingerprint, amdrocm.fingerprint]).encode()
    )
    publish_ubuntu(ubuntu)
    publish_radeon(radeon)
    publish_amdrocm(amdrocm)
    publish_sources()
    publish_projects()
    publish_frameworks()
    publish_registry()


def _certificates() -> None:
    (WORLD / "tls").mkdir()
    new = "openssl req -x509 -nodes -days 3650 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    names = ",".join(f"DNS:{server}" for server in SERVERS)
    for command in (
        f"{new} -subj /CN=rocmfleet-sandbox -keyout /tmp/ca.key -out ca.crt "
        "-addext keyUsage=keyCertSign",
        f"{new} -subj /CN=stand-in -keyout server.key -out server.crt "
        "-CA ca.crt -CAkey /tmp/ca.key "
        f"-addext subjectAltName={names} -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(command.split(), cwd=WORLD / "tls", check=True)


if __name__ == "__main__":
    main()
