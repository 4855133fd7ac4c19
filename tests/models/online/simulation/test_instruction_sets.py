"""A seed gives the same bits whatever processor the code is compiled for."""

import os
import platform
import runpy
import subprocess
import sys
from pathlib import Path

import llvmlite.binding as llvm
import pytest

SCRIPT = Path(__file__).with_name("print_bits.py")
FEATURES = llvm.get_host_cpu_features()


def target(name, needs):
    return pytest.param(name, marks=pytest.mark.skipif(not FEATURES.get(needs), reason=needs))


@pytest.mark.parametrize(
    "name",
    ["generic", target("x86-64-v2", "sse4.2"), target("haswell", "avx2"), target("x86-64-v4", "avx512bw")],
)
@pytest.mark.slow
def test_another_target_gives_the_same_bits(name):
    settings = {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": ""}
    if name == "generic" and platform.machine() == "x86_64":  # the libraries' own fast paths too
        settings |= {
            "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
            "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4",
        }
    other = subprocess.run(
        [sys.executable, SCRIPT], env=os.environ | settings, capture_output=True, text=True
    )
    assert other.stdout.split() == runpy.run_path(str(SCRIPT))["digests"](), other.stderr
