"""Files on a host, written only where the probe shows them to differ."""

from functools import cached_property
from io import BytesIO, StringIO

import jinja2
from pyinfra.operations import files

from rocmfleet.ops.steps import add_step
from rocmfleet.plan import Plan


class Templates:
    """The Jinja2 templates in a role's folder."""

    def __init__(self, package: str) -> None:
        self._package = package

    @cached_property
    def _environment(self) -> jinja2.Environment:
        return jinja2.Environment(
            loader=jinja2.PackageLoader(self._package),
            undefined=jinja2.StrictUndefined,
            keep_trailing_newline=True,
            trim_blocks=True,
            auto_reload=False,
        )

    def render(self, name: str, /, **values: object) -> str:
        return self._environment.get_template(name).render(values)


def own_file(plan: Plan, name: str, path: str, text: str | None, mode: str = "644") -> bool:
    """Bring a file to `text`, or remove it for None. Returns whether that is a change."""
    if plan.state.files.get(path) == text:
        return False
    if text is None:
        remove_file(path)
    else:
        # A shared file may hold bytes that are not UTF-8, and keeps them.
        raw = text.encode("utf-8", "surrogateescape")
        source = StringIO(text) if text.isascii() else BytesIO(raw)
        add_step(name, lambda: files.put(name=name, src=source, dest=path, mode=mode))
    return True


def remove_file(path: str) -> None:
    name = f"Remove {path}"
    add_step(name, lambda: files.file(name=name, path=path, present=False))
