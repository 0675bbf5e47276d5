"""An image registry whose rocm/pytorch is this container's Python with a stand-in torch."""

from __future__ import annotations

import gzip
import hashlib
import io
import json
import re
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from .debs import write
from .facts import MANIFEST, PIP_CONF, REGISTRY, WORLD
from .frameworks import torch_family

ROOT = WORLD / "www" / REGISTRY / "v2/rocm/pytorch"
PROGRAMS = ("sh", "cat", "head", "env", "id", "ls", "sleep", "python3", "python3.11")
TREES = (
    *("/usr/lib/python3.11", "/usr/lib/python3/dist-packages", "/usr/share/python-wheels"),
    "/etc/python3.11",
)
TAGS = {
    "latest": ("7.2.4", "7.2", ["2.11.0", "0.26.0", "2.11.0"]),
    "rocm6.2.4_ubuntu22.04_py3.10_pytorch_release_2.3.0": (
        *("6.2.4", "6.2.4", ["2.3.0", "0.18.0", "2.3.0"]),
    ),
}


def publish_registry() -> None:
    write(ROOT.parents[1] / "index.html", b"{}")
    base = _python_layer()
    for tag, (rocm, build, versions) in TAGS.items():
        files = {"opt/rocm/.info/version": f"{rocm}-0\n", "etc/pip.conf": PIP_CONF}
        files["etc/ssl/certs/ca-certificates.crt"] = (WORLD / "tls/ca.crt").read_text()
        for wheel in torch_family(build, versions, range(11, 12)):
            for path, content in wheel.contents(wheel.tags[0]).items():
                files[f"usr/local/lib/python3.11/dist-packages/{path}"] = content
        _image(tag, [base, _text_layer(files)])


def _python_layer() -> bytes:
    programs = [Path("/usr/bin", name) for name in (*PROGRAMS, "dash")]
    modules = Path("/usr/lib/python3.11/lib-dynload").glob("*.so")
    linked = subprocess.run(["ldd", *programs, *modules], capture_output=True, text=True).stdout
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path in ("/bin", "/lib", "/lib64", "/tmp"):
            archive.add(path, recursive=False)
        for path in (*map(str, programs), *TREES):
            archive.add(path)
        for library in sorted(set(re.findall(r"(/lib\S+) \(0x", linked))):
            archive.add(Path(library).resolve(), f"usr{library}")
    return buffer.getvalue()


def _text_layer(files: dict[str, str]) -> bytes:
    with TemporaryDirectory() as folder:
        for path, content in files.items():
            write(Path(folder, path), content.encode())
        return subprocess.check_output(["tar", "-c", "etc", "opt", "usr"], cwd=folder)


def _digest(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def _blob(data: bytes, kind: str) -> dict[str, object]:
    write(ROOT / "blobs" / _digest(data), data)
    return {
        "mediaType": f"application/vnd.docker.{kind}",
        "size": len(data),
        "digest": _digest(data),
    }


def _image(tag: str, layers: list[bytes]) -> None:
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Env": ["PATH=/usr/bin"], "Cmd": ["sh"]},
        "rootfs": {"type": "layers", "diff_ids": [_digest(layer) for layer in layers]},
    }
    manifest = {
        "schemaVersion": 2,
        "mediaType": MANIFEST,
        "config": _blob(json.dumps(config).encode(), "container.image.v1+json"),
        "layers": [
            _blob(gzip.compress(layer, 1, mtime=0), "image.rootfs.diff.tar.gzip")
            for layer in layers
        ],
    }
    data = json.dumps(manifest).encode()
    for name in (tag, _digest(data)):
        write(ROOT / "manifests" / name, data)
