"""Scripts for hosts. Values reach them as quoted variables, never as part of their text."""

import shlex
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from rocmfleet.errors import masked

Value = str | int | bool | Iterable[str]


@cache
def resource(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text("utf-8")


def with_variables(script: str, variables: Mapping[str, Value]) -> str:
    """Bash text: lists become arrays, and False the empty string."""
    assignments = [f"{name.upper()}={_literal(value)}" for name, value in variables.items()]
    return "\n".join([*assignments, script])


def bash(script: str, variables: Mapping[str, Value], *arguments: str) -> str:
    """The command line that runs it."""
    return shlex.join(["bash", "-c", with_variables(script, variables), "-", *arguments])


def _literal(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "''"
    if isinstance(value, str | int):
        return shlex.quote(str(value))
    return f"({shlex.join(value)})"


def printable(text: str) -> str:
    """What a host printed, with nothing left that could steer a terminal."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


def plain(value: Any) -> Any:
    """Each text in it as one printable line, with no password in any address."""
    if isinstance(value, dict):
        return {plain(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [plain(inner) for inner in value]
    return masked(printable(value)).replace("\n", " ") if isinstance(value, str) else value
