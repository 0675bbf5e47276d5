"""Writes .deb files and signed apt repositories."""

from __future__ import annotations

import gzip
import hashlib
import io
import subprocess
import tarfile
from dataclasses import dataclass, field
from email.utils import formatdate
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Union


class Link(NamedTuple):
    target: str


Content = Union[str, bytes, Link]


@dataclass
class Deb:
    name: str
    version: str
    depends: list[str] = field(default_factory=list)
    files: dict[str, Content] = field(default_factory=dict)
    # postinst, prerm, conffiles and the like.
    scripts: dict[str, str] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)

    def control(self) -> str:
        fields = {
            "Package": self.name,
            "Version": self.version,
            "Architecture": "amd64",
            "Maintainer": "rocmfleet sandbox",
            "Installed-Size": "1024",
            "Depends": ", ".join(self.depends),
            **self.fields,
            "Description": "a stand-in made by the rocmfleet sandbox",
        }
        return "".join(f"{key}: {value}\n" for key, value in fields.items() if value)

    def pack(self) -> bytes:
        members = {
            "debian-binary": b"2.0\n",
            "control.tar.gz": _tar({"control": self.control(), **self.scripts}),
            "data.tar.gz": _tar(self.files),
        }
        return b"!<arch>\n" + b"".join(
            f"{name:<16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(data):<10}`\n".encode()
            + data
            + b"\n" * (len(data) % 2)
            for name, data in members.items()
        )


def _tar(files: dict[str, Content]) -> bytes:
    paths = {PurePosixPath(name.lstrip("/")): content for name, content in files.items()}
    buffer = io.BytesIO()
    with tarfile.open(
        fileobj=buffer, mode="w:gz", format=tarfile.GNU_FORMAT, compresslevel=1
    ) as archive:
        for folder in sorted({parent for path in paths for parent in path.parents}):
            entry = tarfile.TarInfo(f"./{folder}" if folder.parts else ".")
            entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            archive.addfile(entry)
        # dpkg wants links after what they point to.
        for path, content in sorted(paths.items(), key=lambda item: isinstance(item[1], Link)):
            entry = tarfile.TarInfo(f"./{path}")
            if isinstance(content, Link):
                entry.type, entry.linkname = tarfile.SYMTYPE, content.target
                archive.addfile(entry)
            else:
                data = content.encode() if isinstance(content, str) else content
                entry.size, entry.mode = len(data), 0o755 if data.startswith(b"#!") else 0o644
                archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


class Key:
    def __init__(self, name: str) -> None:
        self._id = f"rocmfleet sandbox stand-in for {name}"
        # Its earlier forms are like those of AMD's key: expired, and bound with SHA-1.
        past = ("--passphrase", "", "--cert-digest-algo", "SHA1", "--faked-system-time")
        self._gpg(
            *past, "20160801T000000", "--quick-generate-key", self._id, "rsa2048", "sign", "2y"
        )
        self.expired = self.export()
        self._gpg(*past, "20170801T000000", "--quick-set-expire", self.fingerprint, "never")
        self.weak = self.export()
        self._gpg("--cert-digest-algo", "SHA256", "--quick-set-expire", self.fingerprint, "20y")

    def _gpg(self, *arguments: str, data: bytes = b"") -> bytes:
        return subprocess.run(
            ["gpg", "--batch", *arguments], input=data, capture_output=True, check=True
        ).stdout

    @property
    def fingerprint(self) -> str:
        listing = self._gpg("--with-colons", "--list-keys", f"={self._id}").decode()
        return next(line for line in listing.splitlines() if line.startswith("fpr")).split(":")[9]

    def export(self, armor: bool = False) -> bytes:
        return self._gpg(*["--armor"] * armor, "--export", f"={self._id}")

    def sign(self, text: str) -> bytes:
        return self._gpg("--local-user", f"={self._id}", "--clearsign", data=text.encode())


def write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def publish(
    root: Path, suite: str, components: dict[str, list[Deb]], key: Key, origin: str
) -> None:
    sums = []
    for component, debs in components.items():
        index = "".join(_add_to_pool(root, deb) for deb in debs).encode()
        for name, data in (("Packages", index), ("Packages.gz", gzip.compress(index))):
            path = f"{component}/binary-amd64/{name}"
            write(root / "dists" / suite / path, data)
            sums.append(f" {hashlib.sha256(data).hexdigest()} {len(data)} {path}\n")
    release = (
        f"Origin: {origin}\nLabel: {origin}\nSuite: {suite}\nCodename: {suite}\n"
        f"Date: {formatdate(usegmt=True)}\nArchitectures: amd64\n"
        f"Components: {' '.join(components)}\nSHA256:\n{''.join(sums)}"
    )
    write(root / "dists" / suite / "InRelease", key.sign(release))


def _add_to_pool(root: Path, deb: Deb) -> str:
    path = f"pool/{deb.name}_{deb.version.rpartition(':')[2]}_amd64.deb"
    if not (root / path).exists():
        write(root / path, deb.pack())
    data = (root / path).read_bytes()
    digest = hashlib.sha256(data).hexdigest()
    return f"{deb.control()}Filename: {path}\nSize: {len(data)}\nSHA256: {digest}\n\n"
