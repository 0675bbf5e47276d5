"""The one door through which roles add operations, so that they can be listed with no deploy."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listed: ContextVar[list[str] | None] = ContextVar("listed", default=None)
_before_first: ContextVar[Callable[[], None] | None] = ContextVar("before_first", default=None)


def add_step(name: str, add: Callable[[], object]) -> None:
    if (names := _listed.get()) is not None:
        names.append(name)
        return
    if before := _before_first.get():
        _before_first.set(None)
        before()
    add()


@contextmanager
def listing() -> Iterator[list[str]]:
    """Within this, steps are only named."""
    names: list[str] = []
    token = _listed.set(names)
    try:
        yield names
    finally:
        _listed.reset(token)


@contextmanager
def before_first_step(action: Callable[[], None]) -> Iterator[None]:
    token = _before_first.set(action)
    try:
        yield
    finally:
        _before_first.reset(token)
