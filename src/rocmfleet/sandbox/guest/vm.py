"""Run once by cloud-init in a VM that uses the stand-in servers. The argument is its `os`."""

import sys

from .facts import SERVERS, STAND_IN_ADDRESS
from .setup import dress_as_ubuntu, run, use_stand_in_servers


def main(system: str) -> None:
    with open("/etc/hosts", "a") as hosts:
        hosts.write(f"{STAND_IN_ADDRESS} {' '.join(SERVERS)}\n")
    use_stand_in_servers()
    run("systemctl", "start", "stand-in.socket")
    dress_as_ubuntu(system)


if __name__ == "__main__":
    main(sys.argv[1])
