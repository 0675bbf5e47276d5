"""Deploys that run as a subprocess, and their logs."""

import re
from collections.abc import Callable
from importlib.resources import files
from itertools import takewhile
from pathlib import Path

from rocmfleet.errors import Failure
from rocmfleet.fleet.children import Children

_OF_A_HOST = re.compile(r"\s*\[[^]\s]+\]\s+(.*)")
CAUSE_LINES, DEADLINE = 25, 48 * 3600


def stock_deploy(name: str = "rocm") -> Path:
    return Path(str(files("rocmfleet.deploy") / f"{name}.py"))


def run_pyinfra(
    children: Children,
    *words: object,
    on_line: Callable[[str], None],
    variables: dict[str, str] | None = None,
) -> str:
    """Returns its standard output."""
    outcome = children.run_module(
        "pyinfra",
        *map(str, words),
        cwd=Path.cwd(),
        deadline=DEADLINE,
        on_line=on_line,
        variables=variables,
    )
    if outcome.status:
        raise Failure(cause_of_failure(outcome.log))
    return outcome.output


def step_in(line: str) -> str | None:
    """The operation that begins with this line, such as 'Repository | Pin ROCm 6.2.4'."""
    said = _OF_A_HOST.match(line)
    return said[1] if said and re.match(r"\w+ \| ", said[1]) else None


def cause_of_failure(log: list[str]) -> str:
    """The end of what the host said in its last step, or else of the whole log."""
    run = list(takewhile(lambda line: not line.startswith("--> Hosts:"), log))
    start = max((index for index, line in enumerate(run) if step_in(line)), default=0)
    said = [match[1] for line in run[start:] if (match := _OF_A_HOST.match(line))]
    lines = [line for line in said or log if line and not line.startswith("Error: executed")]
    return "\n".join(lines[-CAUSE_LINES:])
