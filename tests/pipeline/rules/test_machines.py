"""File systems without locks, homes that cannot be written, and what modules and notebooks leave behind."""

import errno
import fcntl
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
import xarray as xr

from thermolearn.cli import main
from thermolearn.core.errors import InputError
from thermolearn.pipeline.config import config
from thermolearn.pipeline.jobs import environment
from thermolearn.pipeline.store.files import lock_results
from workflow_runner import ROOT, Project

NO_LOCKS = [errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS]
STUDY = {
    "a": {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "exact_heat": False, "figures": ["final_error"]}
}
COMMAND = [sys.executable, "-P", "-c", "import sys, thermolearn.cli; sys.exit(thermolearn.cli.main())"]
LEFT_BEHIND = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NUMBA_DISABLE_JIT": "1",
    "NUMBA_CPU_NAME": "no-such-processor",
    "NUMBA_NUM_THREADS": "64",
    "OMP_NUM_THREADS": "64",
    "BLIS_NUM_THREADS": "64",
    "SCIPY_ARRAY_API": "1",
    "HDF5_USE_FILE_LOCKING": "TRUE",
    "HDF5_DRIVER": "log",
    "PYTHONHASHSEED": "7",
    "PYTHONWARNINGS": "error::FutureWarning",
}


@pytest.mark.parametrize("code", NO_LOCKS)
@pytest.mark.core
def test_a_folder_without_locks_is_taken_whatever_a_killed_run_left(code, tmp_path, monkeypatch, capsys):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", flock)
    (tmp_path / ".lock").write_text("4242\nanother-host\n")
    lock_results(tmp_path).release()
    assert capsys.readouterr().err.count("has no locks") == 1


@pytest.mark.parametrize(("results", "start"), [("a\\b", "plain"), ("results", "a\\b")])
def test_a_backslash_is_refused_with_the_cause(results, start, tmp_path, monkeypatch):
    (tmp_path / start).mkdir()
    monkeypatch.chdir(tmp_path / start)
    with pytest.raises(InputError, match=r"results = .* backslash, which netCDF reads as a slash"):
        config.check({"results": results, "studies": STUDY})
    assert config.check_results(str(tmp_path / "elsewhere")) == str(tmp_path / "elsewhere")


@pytest.mark.parametrize("conda", [False, True])
def test_a_job_gets_its_own_interpreter_and_no_settings_of_libraries(conda, tmp_path, monkeypatch):
    """Each interpreter here prints its name and its environment."""
    for name in ("own", "conda", "first"):
        (tmp_path / name / "bin").mkdir(parents=True)
        (tmp_path / name / "bin/python").write_text(f"#!/bin/sh\necho interpreter={name}; env")
        (tmp_path / name / "bin/python").chmod(0o755)
    path = f"{tmp_path}/first/bin:/usr/bin:/bin"
    inherited = {"PATH": path, "CONDA_PREFIX": f"{tmp_path}/conda", "HOME": str(tmp_path), **LEFT_BEHIND}
    monkeypatch.setattr(os, "environ", inherited | {"PYTHONPATH": "/modules", "LD_LIBRARY_PATH": "/lib"})
    monkeypatch.setattr(sys, "executable", f"{tmp_path}/own/bin/python")
    monkeypatch.setattr(sys, "base_prefix", "/outside/the/virtual/environment")
    environment.prepare(conda)
    printed = subprocess.check_output(environment.JOB, shell=True, env=os.environ, text=True)
    seen = dict(line.partition("=")[::2] for line in printed.splitlines())

    assert seen["interpreter"] == ("conda" if conda else "own")
    assert (seen["PATH"], seen["LD_LIBRARY_PATH"]) == (path, "/lib")
    assert [name for name, value in LEFT_BEHIND.items() if seen.get(name) == value] == []
    assert seen.get("PYTHONPATH") == (None if conda else f"{sysconfig.get_path('platlib')}:/modules")


def test_with_nowhere_to_write_the_command_names_the_variable(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    (tmp_path / ".snakemake").touch()
    assert main(["run"]) == 1
    assert "Set XDG_CACHE_HOME" in capsys.readouterr().err


def thermolearn(project, *arguments):
    done = subprocess.run(
        [*COMMAND, *arguments], cwd=project.folder, env=project.environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("plain"))
    project.write(STUDY)
    thermolearn(project, "run")
    return project


@pytest.mark.slow
def test_a_run_from_a_notebook_with_modules_loaded_gives_the_plain_results(plain, tmp_path):
    project = Project(tmp_path / "study")
    project.write(STUDY)
    personal, modules = tmp_path / "personal", tmp_path / "modules"
    for folder in (personal, modules / "scipy"):
        folder.mkdir(parents=True)
    (personal / "matplotlibrc").write_bytes(b"# r\xe9glages\ntext.usetex: True\n")  # not UTF-8
    (project.folder / "matplotlibrc").write_text("savefig.bbox: tight\naxes.facecolor: red\nbackend: TkAgg\n")
    (modules / "scipy/__init__.py").write_text("raise ImportError('built for another Python')")
    project.environment |= LEFT_BEHIND | {"MATPLOTLIBRC": str(personal), "MPLCONFIGDIR": str(personal)}
    if sys.prefix != sys.base_prefix:
        project.environment["PYTHONPATH"] += f"{os.pathsep}{modules}"
    thermolearn(project, "run")
    xr.testing.assert_identical(project.table("a", "efficiency"), plain.table("a", "efficiency"))
    picture = "a/figures/final_error.png"
    assert (project.results / picture).read_bytes() == (plain.results / picture).read_bytes()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cc") or sys.platform != "linux", reason="no C compiler for Linux here")
def test_every_command_works_without_locks_and_without_a_home(plain, tmp_path):
    """A preloaded library refuses every lock, also those of HDF5."""
    source = "#include <errno.h>\nint flock(int file, int operation) { errno = ENOLCK; return -1; }"
    library = tmp_path / "no_locks.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=source, text=True, check=True)
    project = Project(tmp_path / "study")
    project.write({"a": STUDY["a"] | {"figures": []}})
    shutil.copytree(plain.results / "cells", project.results / "cells")
    for name in ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        project.environment.pop(name, None)
    project.environment |= {"LD_PRELOAD": str(library), "HOME": os.devnull, "HDF5_USE_FILE_LOCKING": "TRUE"}

    assert thermolearn(project, "run").count("has no locks") == 1
    table = project.table("a", "efficiency")  # its config asks for no figures
    xr.testing.assert_identical(table, plain.table("a", "efficiency").assign_attrs(config=table.config))
    assert "0 problems" in thermolearn(project, "check")
    assert "Nothing to remove" in thermolearn(project, "prune")


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_the_command_starts_no_threads_for_numpy(tmp_path):
    (tmp_path / "config.yaml").write_text("studies: {a: {k: 1, nu: 1}}")
    code = "import os, thermolearn.cli as c; c.main(['status']); print(len(os.listdir('/proc/self/task')))"
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "64", "PYTHONPATH": str(ROOT / "workflow")}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=variables, text=True)
    assert printed.splitlines()[-1] == "1"
