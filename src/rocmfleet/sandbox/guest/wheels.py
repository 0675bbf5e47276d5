"""Writes wheels, and the pages of a Python package index."""

from __future__ import annotations

import base64
import hashlib
import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from .debs import write


@dataclass
class Wheel:
    name: str
    version: str
    requires: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    # Minor versions of CPython 3, each with a file of its own. Empty for pure Python.
    pythons: range = range(0)

    @property
    def stem(self) -> str:
        return f"{self.name.replace('-', '_')}-{self.version}"

    @property
    def tags(self) -> list[str]:
        return [f"cp3{n}-cp3{n}-linux_x86_64" for n in self.pythons] or ["py3-none-any"]

    def contents(self, tag: str) -> dict[str, str]:
        extras = sorted(set(re.findall(r"extra == '(.*?)'", " ".join(self.requires))))
        metadata = [
            *("Metadata-Version: 2.1", f"Name: {self.name}", f"Version: {self.version}"),
            "Summary: a stand-in made by the rocmfleet sandbox",
            *(f"Provides-Extra: {extra}" for extra in extras),
            *(f"Requires-Dist: {line}" for line in self.requires),
        ]
        info = f"{self.stem}.dist-info"
        files = {
            **(self.files or {f"{self.name.replace('-', '_')}/__init__.py": ""}),
            f"{info}/METADATA": "\n".join([*metadata, ""]),
            f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        }
        record = [f"{path},sha256={_digest(text)},{len(text)}\n" for path, text in files.items()]
        return {**files, f"{info}/RECORD": "".join([*record, f"{info}/RECORD,,\n"])}

    def pack(self, tag: str) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, text in self.contents(tag).items():
                archive.writestr(path, text)
        return buffer.getvalue()


def _digest(text: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")


def publish_index(root: Path, wheels: list[Wheel], flat: bool = False) -> None:
    """A folder for each project, or with `flat` one page for pip's --find-links."""
    for wheel in wheels:
        for tag in wheel.tags:
            write(root / ("" if flat else wheel.name) / f"{wheel.stem}-{tag}.whl", wheel.pack(tag))
    for folder in {path.parent for path in root.rglob("*.whl")}:
        links = [
            f'<a href="{quote(file.name)}#sha256={hashlib.sha256(file.read_bytes()).hexdigest()}">'
            f"{file.name}</a>\n"
            for file in sorted(folder.glob("*.whl"))
        ]
        write(folder / "index.html", "".join(["<!DOCTYPE html>\n", *links]).encode())
