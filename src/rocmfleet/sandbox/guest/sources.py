"""github.com: tiny HIP libraries with the tags and CMake options of AMD's, and a few projects."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from .binaries import text
from .debs import write
from .facts import WORLD
from .frameworks import COURSE


def publish_sources() -> None:
    def rocrand(option: str, folder: str, hiprand: str = "OFF") -> dict[str, str]:
        cmake = text("rocrand.cmake", option=option, folder=folder, hiprand=hiprand)
        return {"CMakeLists.txt": cmake, "kernel.cpp": text("kernel.cpp")}

    def rocblas(option: str, folder: str, kernels: str, logic: str) -> dict[str, str]:
        return {
            "CMakeLists.txt": text("rocblas.cmake", option=option, folder=folder, kernels=kernels),
            "kernel.cpp": text("kernel.cpp"),
            f"library/src/blas3/Tensile/Logic/asm_full/{logic}r9nano_Cijk_Ailk_Bjlk_SB.yaml": "",
        }

    old, flat = rocrand("AMDGPU_TARGETS", "rocrand/lib"), rocrand("AMDGPU_TARGETS", "lib")
    _repository(
        "ROCm/rocRAND",
        {
            # As at AMD, 4.1.1 has no tag.
            "rocm-4.1.0 rocm-4.2.0 rocm-4.5.2": old,
            "rocm-5.4.3 rocm-5.7.1": rocrand("AMDGPU_TARGETS", "lib", hiprand="ON"),
            "rocm-6.2.4 rocm-6.3.3 rocm-6.4.1": flat,
            "rocm-7.1.1": rocrand("GPU_TARGETS", "lib"),
            # Not AMD's: for seeing what a bad build does.
            "does-not-compile": {**old, "kernel.cpp": "#error this source does not compile\n"},
            "ignores-targets": rocrand("SOME_OTHER_OPTION", "rocrand/lib"),
        },
    )
    monorepo = {
        f"projects/rocrand/{name}": data for name, data in rocrand("GPU_TARGETS", "lib").items()
    }
    _repository("ROCm/rocm-libraries", {"rocm-7.2.4": monorepo})
    _repository(
        "ROCm/rocBLAS",
        {
            "rocm-4.1.0 rocm-4.2.0": rocblas(
                "Tensile_ARCHITECTURE", "rocblas/lib", "rocblas/lib/library", ""
            ),
            "rocm-4.5.2": rocblas("AMDGPU_TARGETS", "rocblas/lib", "rocblas/lib/library", ""),
            "rocm-5.4.3 rocm-5.7.1 rocm-6.2.4 rocm-6.3.3 rocm-6.4.1": rocblas(
                "AMDGPU_TARGETS", "lib", "lib/rocblas/library", "r9nano/"
            ),
        },
    )


def publish_projects() -> None:
    def course(fastai: str) -> dict[str, str]:
        lines = [fastai, "nbdev>=0.2.12", *COURSE.split(), ""]
        return {"requirements.txt": "\n".join(lines), "01_intro.ipynb": "{}\n"}

    _repository(
        "fastai/fastbook", {"pinned": course("fastai==2.7.10"), "open": course("fastai>=2.0.0")}
    )
    # No such repository exists: it is a CUDA extension for trying `builds` and `hipify` on.
    extension = {"setup.py": text("setup.py.in"), "scale.cu": text("scale.cu")}
    _repository("rocmfleet-sandbox/scale", {"v0": {**extension, "scale/__init__.py": ""}})


def _repository(name: str, commits: dict[str, dict[str, str]]) -> None:
    bare = WORLD / "git" / name
    subprocess.run(["git", "init", "--quiet", "--bare", "--template=", str(bare)], check=True)
    for tags, files in commits.items():
        with TemporaryDirectory() as tree:
            for path, content in files.items():
                write(Path(tree, path), content.encode())
            git = [
                "git",
                "-c",
                "user.name=sandbox",
                "-c",
                "user.email=",
                f"--git-dir={bare}",
                f"--work-tree={tree}",
            ]
            for step in (
                ["add", "--all"],
                ["commit", "--quiet", "--message", tags],
                *(["tag", t] for t in tags.split()),
            ):
                subprocess.run([*git, *step], check=True)
