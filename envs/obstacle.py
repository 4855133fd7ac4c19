"""Say why the pinned libraries have no wheels for this Python, and what to do. Say nothing if they have.

envs/run starts this with each Python that it finds, so the syntax must suit old ones too.
"""

import platform
import sys
import sysconfig

OLDEST, NEWEST = (3, 11), (3, 13)  # immutables, which Snakemake needs, has no wheels for 3.14
GLIBC = (2, 28)
MACOS = (15,)  # for netCDF4
ANOTHER_PYTHON = "Install Python 3.13, 3.12 or 3.11, say with `uv python install 3.13`, or set PYTHON to one."
CONDA = "Take the libraries from conda-forge: see 'Other platforms' in docs/installation.md."


def numbers(version):
    return tuple(int(part) for part in version.split(".")[:2] if part.isdigit())


def obstacle():
    system, machine = platform.system(), platform.machine()
    if system == "Darwin":
        if machine != "arm64":
            return "llvmlite has no wheels for Intel macOS. On Apple silicon, use an arm64 Python. " + CONDA
        if numbers(platform.mac_ver()[0]) < MACOS:
            return "the wheels need macOS 15 or newer. " + CONDA
    elif system == "Linux":
        library, version = platform.libc_ver()
        if library != "glibc" or numbers(version) < GLIBC:
            found = "glibc " + version if library == "glibc" else "another C library"
            return "the wheels need glibc 2.28 or newer, and this system has " + found + ". " + CONDA
        if machine not in ("x86_64", "aarch64"):
            return "there are no wheels for " + machine + ". " + CONDA
    else:
        return "the workflow needs Linux or macOS. On Windows, use WSL."
    if platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "the wheels need the ordinary build of CPython. " + ANOTHER_PYTHON
    if sys.version_info[:2] < OLDEST:
        return "Python " + platform.python_version() + " is too old. " + ANOTHER_PYTHON
    if sys.version_info[:2] > NEWEST:
        return "immutables has no wheels for Python " + platform.python_version() + ". " + ANOTHER_PYTHON
    return None


if __name__ == "__main__":
    sys.exit(obstacle())
