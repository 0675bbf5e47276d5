"""Files on a host, written only where the probe shows them to differ.

pyinfra's files.put takes seven commands, is not atomic, and fails under libpam-tmpdir.
"""

import base64
import shlex
from difflib import unified_diff

from pyinfra.context import ctx_host

from rocmfleet.errors import masked
from rocmfleet.ops.jobs import call
from rocmfleet.ops.remote import Remote
from rocmfleet.plan import Plan
from rocmfleet.shell import printable, resource, with_variables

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


def write_file(name: str, path: str, text: str, mode: str) -> None:
    """By standard input, since a command line would reach sudo's log."""

    def write(remote: Remote) -> None:
        script = with_variables(resource(__package__, "write.sh"), {"file": path, "mode": mode})
        # A shared file may hold bytes that are not UTF-8, and keeps them.
        content = base64.b64encode(text.encode("utf-8", "surrogateescape")).decode()
        remote.change(script, typed=content or "\n")

    call(name, write, DEADLINE)


def remove_file(path: str) -> None:
    call(f"Remove {path}", lambda remote: remote.change(f"rm -f {shlex.quote(path)}"), DEADLINE)


def _show_difference(path: str, old: str, new: str) -> None:
    if (host := ctx_host.get()) and host.state.config.DIFF:
        for line in unified_diff(old.splitlines(), new.splitlines(), path, path, lineterm="", n=1):
            host.log(masked(printable(line)))
