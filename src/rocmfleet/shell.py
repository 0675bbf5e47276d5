"""Scripts for hosts. Values reach them as quoted variables, never as part of their text."""

import shlex
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

Value = str | int | bool | Iterable[str]


@cache
def resource(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text("utf-8")


def with_variables(script: str, variables: Mapping[str, Value]) -> str:
    """Bash text: lists become arrays, and False the empty string."""
    assignments = [f"{name.upper()}={_literal(value)}" for name, value in variables.items()]
    return "\n".join([*assignments, script])


def _literal(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "''"
    if isinstance(value, str | int):
        return shlex.quote(str(value))
    return f"({shlex.join(value)})"


def printable(text: str) -> str:
    """What a host printed, with nothing left that could steer a terminal."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)
