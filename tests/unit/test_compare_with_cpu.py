"""The numeric checks pass right numbers and fail wrong ones."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from rocmfleet.roles.rebuild import compare_with_cpu


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rocm") / "lib"
    folder.mkdir()
    source = Path(__file__).with_name("cpu_rocm.c")
    subprocess.run(
        ["gcc", "-shared", "-fPIC", source, "-o", folder / "libamdhip64.so"], check=True, timeout=60
    )
    for name in ("librocrand.so.1", "librocblas.so.0"):
        (folder / name).symlink_to("libamdhip64.so")
    return folder.parent


@pytest.mark.parametrize(
    ("library", "gpus", "fault", "error"),
    [
        ("rocrand", "2", "", ""),
        ("rocblas", "2", "", ""),
        ("rocrand", "2", "sobol", "GPU 1: 66 of 65536 Sobol points differ"),
        ("rocrand", "2", "xorwow", "GPU 1: bit 7 is set in 65536"),
        ("rocblas", "2", "gemm", "GPU 1: a 129x33 by 33x65 matrix product differs"),
        ("rocblas", "3", "", "HIP sees 2 GPUs, not 3"),
    ],
)
def test_against_the_cpu(prefix, library, gpus, fault, error):
    command = [sys.executable, compare_with_cpu.__file__, library, prefix, gpus]
    result = subprocess.run(
        command, env=os.environ | {"FAULT": fault}, capture_output=True, text=True, timeout=60
    )
    assert result.returncode == bool(error)
    assert error in result.stderr
    assert error or result.stdout.count("matches the CPU") == 2
