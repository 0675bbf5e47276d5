"""Python indexes with CUDA and ROCm builds side by side. The wheels import, and compute nothing."""

from __future__ import annotations

from pathlib import Path

from .amdrocm import TARGETS
from .binaries import text
from .debs import write
from .facts import PYTHON_INDEX, WORLD
from .wheels import Wheel, publish_index

WWW = WORLD / "www"
# ROCm -> torch, torchvision, torchaudio, and the first and last Python.
PYTORCH_ORG = [
    ("4.5.2", "1.11.0", "0.12.0", "0.11.0", 7, 10),
    ("5.4.2", "2.0.1", "0.15.2", "2.0.2", 8, 11),
    ("5.7", "2.3.1", "0.18.1", "2.3.1", 8, 12),
    ("6.2", "2.5.1", "0.20.1", "2.5.1", 9, 12),
    ("6.2.4", "2.6.0", "0.21.0", "2.6.0", 9, 13),
    ("6.2.4", "2.7.1", "0.22.1", "2.7.1", 9, 13),
    ("6.3", "2.9.1", "0.24.1", "2.9.1", 10, 14),
    ("6.4", "2.9.1", "0.24.1", "2.9.1", 10, 14),
    ("7.2", "2.11.0", "0.26.0", "2.11.0", 10, 14),
]
# These have an extra for each GPU target.
AMD_INDEXES = [
    ("repo.amd.com/rocm/whl-multi-arch", "7.14.1", "2.12.0", "0.27.0", "2.11.0"),
    ("stable.repo.amd.com/rocm/whl-next", "10.2.0", "2.15.0", "0.29.2", "2.11.1"),
]
ANY_PYTHON = range(8, 15)
COURSE = (
    "graphviz ipywidgets matplotlib pandas scikit-learn sentencepiece jupyter "
    "azure-cognitiveservices-search-imagesearch"
)


def publish_frameworks() -> None:
    for rocm, *versions, first, last in PYTORCH_ORG:
        wheels = torch_family(rocm, [str(v) for v in versions], range(int(first), int(last) + 1))
        publish_index(WWW / f"download.pytorch.org/whl/rocm{rocm}", wheels)
    for address, rocm, *numbers in AMD_INDEXES:
        publish_index(WWW / address, _with_device_extras(torch_family(rocm, numbers, ANY_PYTHON)))
    for series, version in (("6.2", "2.16.1"), ("6.4", "2.18.1")):
        folder = WWW / f"repo.radeon.com/rocm/manylinux/rocm-rel-{series}"
        publish_index(folder, [_tensorflow(version, range(9, 13))], flat=True)
    for real in Path("/usr/share/python-wheels").glob("*.whl"):
        folder = WWW / PYTHON_INDEX / "simple" / real.name.partition("-")[0]
        write(folder / real.name, real.read_bytes())
    publish_index(WWW / PYTHON_INDEX / "simple", [*_for_cuda(), *_for_rocm(), *_for_anyone()])


def _torch(version: str, hip: str | None, requires: list[str], pythons: range) -> Wheel:
    files = {
        "torch/__init__.py": f"from . import version\n__version__ = {version!r}\n"
        "class cuda:\n    device_count = int\n",
        "torch/version.py": f"hip = {hip!r}\n",
    }
    return Wheel("torch", version, requires, files, pythons)


def torch_family(rocm: str, versions: list[str], pythons: range) -> list[Wheel]:
    torch, vision, audio = versions
    local, needs = f"+rocm{rocm}", [f"torch=={torch}"]
    return [
        _torch(torch + local, rocm, [], pythons),
        Wheel("torchvision", vision + local, [*needs, "numpy"], pythons=pythons),
        Wheel("torchaudio", audio + local, needs, pythons=pythons),
    ]


def _with_device_extras(family: list[Wheel]) -> list[Wheel]:
    kernels = []
    for wheel in family[:2]:
        for target in TARGETS.split():
            kernels.append(Wheel(f"amd-{wheel.name}-device-gfx{target}", wheel.version))
            wheel.requires.append(f"{kernels[-1].name}; extra == 'device-gfx{target}'")
    return family + kernels


def _tensorflow(version: str, pythons: range, name: str = "tensorflow-rocm") -> Wheel:
    module = text("tensorflow.py.in", version=version, rocm=name != "tensorflow")
    return Wheel(name, version, ["numpy", "protobuf"], {"tensorflow/__init__.py": module}, pythons)


def _for_cuda() -> list[Wheel]:
    """What pip takes when left to itself: under the same names, and with higher numbers."""
    cublas = Wheel("nvidia-cublas-cu12", "0")
    return [
        *(_torch(number, None, [cublas.name], ANY_PYTHON) for number in ("2.6.0", "2.15.0")),
        Wheel("torchvision", "0.29.2", ["torch==2.15.0"]),
        _tensorflow("2.21.0", ANY_PYTHON, "tensorflow"),
        cublas,
        # Not real packages: for seeing what a dependency on CUDA does.
        Wheel("needs-new-torch", "0", ["torch>=2.15"]),
        Wheel("needs-cublas", "0", [cublas.name]),
    ]


def _for_rocm() -> list[Wheel]:
    return [
        _tensorflow("2.5.0", range(6, 10)),
        _tensorflow("2.13.0.570", range(8, 12)),
        _tensorflow("2.14.0.600", range(9, 12)),
        Wheel("jax", "0.12.1", ["jaxlib==0.12.1"], {"jax/__init__.py": "__version__ = '0.12.1'\n"}),
        Wheel("jaxlib", "0.12.1"),
        *(Wheel(f"jax-rocm10-{part}", "0.12.1.post1") for part in ("plugin", "pjrt")),
    ]


def _for_anyone() -> list[Wheel]:
    def versioned(name: str, version: str) -> Wheel:
        return Wheel(name, version, files={f"{name}/__init__.py": f"__version__ = {version!r}\n"})

    return [
        *(versioned("numpy", version) for version in ("1.19.5", "2.2.0")),
        *(versioned("protobuf", version) for version in ("3.20.3", "4.21.0")),
        Wheel("torchmetrics", "0", ["torch"]),
        Wheel("fastai", "2.7.10", ["torch<1.14,>=1.7", "torchvision"]),
        Wheel("fastai", "2.8.0", ["torch", "torchvision"]),
        Wheel("fastbook", "0", ["fastai"]),
        Wheel("nbdev", "0.2.12"),
        Wheel("jupyterlab", "0", files={"jupyterlab/__main__.py": text("jupyterlab.py.in")}),
        *(Wheel(name, "0") for name in COURSE.split()),
    ]
