"""Reads the log of a deploy that runs as a subprocess."""

import re
from itertools import takewhile

_OF_A_HOST = re.compile(r"\s*\[[^]\s]+\]\s+(.*)")
CAUSE_LINES = 25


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
