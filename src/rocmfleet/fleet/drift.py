"""What a deploy would do to a host, asked of the roles themselves."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from rocmfleet.fleet.verify import ROLES, role_names
from rocmfleet.ops.steps import steps_go_to
from rocmfleet.plan import Plan


@cache
def role_functions() -> list[Callable[[Plan], None]]:
    """Call this before any thread does, since the roles import each other."""
    weightiest_first = sorted(role_names(), key=lambda name: name != "packages")
    return [getattr(import_module(f"{ROLES}.{n}"), n).__wrapped__ for n in weightiest_first]


def drift(plan: Plan) -> list[str]:
    steps: list[str] = []
    with steps_go_to(lambda name, _: steps.append(name)):
        for function in role_functions():
            function(plan)
    return steps
