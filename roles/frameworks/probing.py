"""What the checks of environments and of containers share."""

import shlex

from rocmfleet.checks import Host, on_compute_cards, output_of
from rocmfleet.plan import Plan
from rocmfleet.shell import resource

DEADLINE = 280
# Prints the status of a request that carries no token, once the server has started.
ASK_JUPYTER = """
import http.client, sys, time
for _ in range(60):
    try:
        connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=10)
        connection.request("GET", "/api/contents")
        sys.exit(print(connection.getresponse().status))
    except OSError:
        time.sleep(0.5)
sys.exit("nothing answers")
"""


def exercise(
    host: Host, plan: Plan, name: str, python: list[str], mode: str, frameworks: list[str]
) -> str:
    if not frameworks:
        return ""
    *launcher, interpreter = python
    count = len(plan.target.present_cards)
    program = ["-c", resource(__package__, "exercise.py"), mode, str(count), *frameworks]
    inside = [*on_compute_cards(plan), interpreter, *program]
    command = ["timeout", "-k", "5", str(DEADLINE), *launcher, *inside]
    # From /, since the SSH user's home may be closed to the owner.
    result = host.run(f"cd / && {shlex.join(command)} </dev/null")
    last = result.stderr.strip().rpartition("\n")[2]
    assert result.rc != 124, f"{name}: no result in {DEADLINE} s"
    assert result.rc == 0, f"{name}: {last or f'exited {result.rc}'}"
    return "; ".join(f"{name}, {line}" for line in result.stdout.splitlines() if mode == "speed")


def assert_jupyter_is_guarded(host: Host, name: str, port: int) -> None:
    assert host.run("systemctl is-active %s", f"rocmfleet-{name}").rc == 0, (
        f"{name}'s service is down"
    )
    status = output_of(host, "python3 -c %s %s", ASK_JUPYTER, str(port)).strip()
    assert status in ("401", "403"), f"{name}'s Jupyter answers {status} to a request with no token"
    # Local address, then state: 0A is listening, and 0100007F is 127.0.0.1.
    sockets = (
        row.split() for row in host.run("cat /proc/net/tcp /proc/net/tcp6").stdout.splitlines()
    )
    exposed = [
        r
        for r in sockets
        if r[1].endswith(f":{port:04X}") and r[3] == "0A" and r[1][:8] != "0100007F"
    ]
    assert not exposed, f"{name}'s Jupyter listens beyond loopback"
