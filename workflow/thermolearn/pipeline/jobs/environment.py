"""How a job is started, and what it finds in its environment.

A cluster's modules, a notebook or a shell's start-up file leave settings for the libraries that we use.
Jobs get none of them. This module is loaded before NumPy, so it imports nothing heavy.
"""

import os
import re
import shlex
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from thermolearn.core.cache import cache_folder, can_write, user_cache
from thermolearn.core.errors import StoreError
from thermolearn.pipeline.jobs import lifeline

# The start of every job's command. The script is in a variable, since it differs from node to node.
JOB = 'sh -c "$THERMOLEARN_JOB" job'

# Snakemake sets these to each job's threads.
THREAD_VARIABLES = (
    *(f"{library}_NUM_THREADS" for library in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
)
_LIBRARY_SETTING = re.compile(
    r"(PYTHON|MPL|MATPLOTLIB|(NUMBA|NPY|NUMPY|SCIPY|PANDAS|XARRAY|PLOTLY|PYDANTIC|TQDM|HDF5|NETCDF"
    r"|OMP|GOMP|KMP|GOTO|OPENBLAS|MKL|BLIS|VECLIB|NUMEXPR)_)\w*",
    re.ASCII,
)
# A job must spell the names of files as Snakemake does, and keep its bytecode where the user wants it.
# OpenBLAS is told the processor's type where it would otherwise crash or compute wrongly.
_KEPT = {
    *THREAD_VARIABLES,
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
    "PYTHONUTF8",
    "PYTHONCOERCECLOCALE",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONPYCACHEPREFIX",
}
# Where Snakemake's own interpreter finds its libraries.
_SEARCH_PATHS = {"PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE", "PYTHONNOUSERSITE"}
_PLAIN_MATPLOTLIB = {"MATPLOTLIBRC": os.devnull, "MPLBACKEND": "agg"}
# Relative to the working directory, which all nodes can write.
_SPARE_CACHE = Path(".snakemake/cache")


def keep_to_one_thread() -> None:
    """For the processes that only plan and wait. NumPy would start a thread for each core when it loads."""
    os.environ |= dict.fromkeys(THREAD_VARIABLES, "1")


def use_spare_cache_if_needed() -> None:
    """Snakemake does not start without a cache folder, and a home folder may be read-only."""
    if all(can_write(user_cache() / program) for program in ("snakemake", "thermolearn")):
        return
    if not can_write(_SPARE_CACHE):
        raise StoreError(
            "neither the home folder nor the working directory can be written. "
            "Set XDG_CACHE_HOME to a folder for caches."
        )
    os.environ["XDG_CACHE_HOME"] = str(_SPARE_CACHE.absolute())


@contextmanager
def plain_matplotlib() -> Iterator[None]:
    """For checking a config's style. A backend that is not installed would stop Matplotlib's import."""
    before = {name: os.environ[name] for name in _PLAIN_MATPLOTLIB if name in os.environ}
    os.environ |= _PLAIN_MATPLOTLIB
    try:
        yield
    finally:
        for name in _PLAIN_MATPLOTLIB:
            del os.environ[name]
        os.environ |= before


def prepare(conda: bool) -> None:
    """Put the shell script that `JOB` runs into the environment: it cleans the variables and starts Python.

    `conda` says whether Snakemake activates a conda environment for each job.
    """
    keep_to_one_thread()  # Snakemake on the nodes inherits this
    use_spare_cache_if_needed()
    python = '"$CONDA_PREFIX/bin/python"' if conda else shlex.quote(sys.executable)
    script = shlex.quote(str(Path(__file__).parents[2] / "_job.py"))
    changes = changes_for_jobs(os.environ, conda) | {lifeline.VARIABLE: lifeline.hold()}
    steps = [
        f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}"
        for name, value in changes.items()
    ]
    os.environ["THERMOLEARN_JOB"] = "; ".join([*steps, f'exec {python} -P {script} "$@"'])


def changes_for_jobs(inherited: Mapping[str, str], conda: bool) -> dict[str, str | None]:
    """The variables that a job gets another value for, or None for those that it does not get."""
    kept = _KEPT if conda else _KEPT | _SEARCH_PATHS
    changes: dict[str, str | None] = {
        name: None for name in inherited if _LIBRARY_SETTING.fullmatch(name) and name not in kept
    }
    cache = (cache_folder() if can_write(cache_folder()) else _SPARE_CACHE / "thermolearn").absolute()
    changes |= {
        "NUMBA_CACHE_DIR": str(cache),
        "MPLCONFIGDIR": str(cache / "matplotlib"),
        **_PLAIN_MATPLOTLIB,
    }
    if conda:
        changes["PYTHONNOUSERSITE"] = "1"
    elif inherited.get("PYTHONPATH") and sys.prefix != sys.base_prefix:
        # A virtual environment's libraries come before those of a cluster's modules.
        changes["PYTHONPATH"] = os.pathsep.join([sysconfig.get_path("platlib"), inherited["PYTHONPATH"]])
    return changes
