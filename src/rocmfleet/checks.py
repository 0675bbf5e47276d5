"""How a role declares its testinfra checks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rocmfleet.plan import Plan
from rocmfleet.resolve.cards import only_compute_cards

# A testinfra Host, which ships no types.
Host = Any
Body = Callable[[Host, Plan], str | None]


class NotInstalled(Exception):
    """Raised by a check whose optional subject the host does not have."""


@dataclass(frozen=True)
class Check:
    name: str
    body: Body
    applies: Callable[[Plan], object]
    needs_gpu: bool
    # Runs only under `verify --speed`.
    timed: bool


def check(
    when: Callable[[Plan], object] = lambda plan: True, needs_gpu: bool = False, timed: bool = False
) -> Callable[[Body], Check]:
    """Mark a function of bare asserts on a testinfra host. What it returns is reported."""
    return lambda body: Check(body.__name__, body, when, needs_gpu, timed)


def on_compute_cards(plan: Plan) -> list[str]:
    """The words before a program that is to compute on the host's GPUs, and on no ignored one."""
    variables = plan.target.variables | only_compute_cards(plan.target, plan.state)
    return ["env", *(f"{name}={value}" for name, value in variables.items())]


def output_of(host: Host, command: str, *arguments: str) -> str:
    """A command's output. Each %s stands for one argument, which testinfra quotes."""
    result = host.run(command, *arguments)
    said = " ".join(f"{result.stdout}\n{result.stderr}".split())[-400:]
    assert result.rc == 0, f"{(command % arguments)[:60]} exited {result.rc}: {said}"
    return str(result.stdout)
