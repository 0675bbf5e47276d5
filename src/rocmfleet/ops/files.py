"""Files on a host, written only where the probe shows them to differ.

pyinfra's files.put takes seven commands, is not atomic, and fails under libpam-tmpdir.
"""

import base64
import shlex
from collections.abc import Callable
from difflib import unified_diff
from functools import partial

from pyinfra.context import ctx_host

from rocmfleet.errors import masked
from rocmfleet.ops.jobs import call
from rocmfleet.ops.remote import Remote
from rocmfleet.plan import Plan
from rocmfleet.shell import bash, printable, resource, with_variables

DEADLINE = 120


def own_file(plan: Plan, name: str, path: str, text: str | None, mode: str = "644") -> bool:
    """Bring a file to `text`, or remove it for None. Returns whether that is a change."""
    if (present := plan.state.files.get(path)) == text:
        return False
    _show_difference(path, present or "", text or "")
    if text is None:
        remove_file(path)
    else:
        write_file(name, path, text, mode)
    return True


def shared_file(plan: Plan, name: str, path: str, merge: Callable[[str], str]) -> None:
    """Our part of a file that others edit too, and may have edited since the plan was made."""
    present = plan.state.files.get(path, "")
    if merge(present) == present:
        return
    _show_difference(path, present, merge(present))

    def write(remote: Remote) -> None:
        answer = remote.run(bash(resource(__package__, "read.sh"), {"file": path}))
        now = base64.b64decode(answer.rpartition(":")[2]).decode("utf-8", "surrogateescape")
        _write(path, merge(now), "644", remote)

    call(name, write, DEADLINE)


def write_file(name: str, path: str, text: str, mode: str) -> None:
    call(name, partial(_write, path, text, mode), DEADLINE)


def _write(path: str, text: str, mode: str, remote: Remote) -> None:
    """By standard input, since a command line would reach sudo's log."""
    script = with_variables(resource(__package__, "write.sh"), {"file": path, "mode": mode})
    # A shared file may hold bytes that are not UTF-8, and keeps them.
    content = base64.b64encode(text.encode("utf-8", "surrogateescape")).decode()
    remote.change(script, typed=content or "\n")


def remove_file(path: str) -> None:
    call(f"Remove {path}", lambda remote: remote.change(f"rm -f {shlex.quote(path)}"), DEADLINE)


def _show_difference(path: str, old: str, new: str) -> None:
    if (host := ctx_host.get()) and host.state.config.DIFF:
        for line in unified_diff(old.splitlines(), new.splitlines(), path, path, lineterm="", n=1):
            host.log(masked(printable(line)))
