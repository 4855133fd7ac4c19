"""envs/: the declared dependencies, and how envs/run chooses and shields its Python."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml

from mock_commands import install
from workflow_runner import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_conda_environment_has_every_dependency_but_snakemake():
    wanted = {name.lower() for name in PROJECT["dependencies"] if not name.startswith("snakemake")}
    listed = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())["dependencies"]
    assert {re.sub("-base| ", "", name) for name in listed} == {
        *wanted,
        f"python{PROJECT['requires-python']}",
    }


def test_every_dependency_has_a_lowest_version_and_snakemake_a_highest(capsys):
    declared, plugins = PROJECT["dependencies"], PROJECT["optional-dependencies"]["cluster"]
    assert [name for name in declared + plugins if name.startswith("snakemake") and ",<" not in name] == []
    assert [name for name in plugins if ">=" not in name] == []
    runpy.run_path(str(ROOT / "envs/lowest.py"))
    lowest = capsys.readouterr().out.splitlines()[: len(declared)]
    assert [name for name in lowest if not re.fullmatch(r"[\w\[\]-]+==[\d.]+", name)] == []


def python(version=(3, 12, 1), system="Linux", machine="x86_64", libc=("glibc", "2.36"), macos=""):
    """A line of shell that answers as such a Python, and reports being asked for an environment."""
    answers = {"system": system, "machine": machine, "libc_ver": libc, "mac_ver": (macos,)}
    answers["python_version"] = ".".join(map(str, version))
    disguise = "".join(f"platform.{name} = lambda: {value!r}; " for name, value in answers.items())
    code = f"import platform, runpy, sys; {disguise}sys.version_info = {version}; "
    code += "runpy.run_path(sys.argv[-1], run_name='__main__')"
    return (
        f'case "$*" in *obstacle.py) exec {shlex.join([sys.executable, "-S", "-c", code])} "$@";; '
        '*venv*) echo "chose ${0##*/}" >&2; exit 9;; esac'
    )


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "checkout"
    shutil.copytree(ROOT / "envs", folder / "envs")
    shutil.copy(ROOT / "pyproject.toml", folder)
    return folder


def run_with_only(checkout, commands, *command, **variables):
    folder = checkout / "bin"
    install(folder, commands)
    for name in ("bash", "cat", "cksum", "dirname", "env", "ln", "mkdir", "sed"):
        if not (folder / name).exists():
            (folder / name).symlink_to(shutil.which(name))
    environment = {"PATH": str(folder), "HOME": str(checkout), **variables}
    done = subprocess.run(
        [checkout / "envs/run", *command], cwd=checkout, env=environment, capture_output=True, text=True
    )
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("pythons", "said"),
    [
        ({"python3": python((3, 14, 0)), "python3.12": python()}, "chose python3.12"),
        ({"python3": python((3, 6, 8)), "python3.13": "exit 127", "python": python()}, "chose python\n"),
        ({"python3": python(system="Darwin", machine="arm64", macos="15.1")}, "chose python3"),
        ({"python3": python((3, 14, 0))}, "no wheels for Python 3.14.0. Install Python 3.13"),
        ({"python3": python((3, 9, 2))}, "3.9.2 is too old. Install"),
        ({"python3": python(system="Darwin", macos="15.1")}, "no wheels for Intel macOS.*conda-forge"),
        ({"python3": python(libc=("glibc", "2.17"))}, "has glibc 2.17.*conda-forge"),
        ({"python3": python(libc=("", ""))}, "another C library"),
        ({}, "found no Python that works. Install"),
    ],
)
def test_it_picks_a_python_with_wheels_or_names_the_cause(checkout, pythons, said):
    assert re.search(said, run_with_only(checkout, pythons, "true"))


def test_it_shields_the_environment_from_modules_and_a_read_only_home(checkout):
    """The Python here builds an empty environment, and fails if it meets a module's settings."""
    builder = """[ -z "$PYTHONPATH$PYTHONHOME$PIP_TARGET" ] || exit 9
        case "$*" in "-m venv"*) mkdir -p .venv/bin .venv/lib/python3.12/site-packages
            ln -s "$0" .venv/bin/python; ln -s ../../bin/env .venv/bin/snakemake;; esac"""
    modules = {"PYTHONPATH": "/modules", "PYTHONHOME": "/modules", "PIP_TARGET": "/modules"}
    printed = run_with_only(checkout, {"python3": builder}, "snakemake", HOME=os.devnull, **modules)
    seen = dict(re.findall(r"^(\w+)=(.*)$", printed, re.M))
    assert seen["PYTHONPATH"] == f"{checkout}/.venv/lib/python3.12/site-packages:/modules"
    assert "PYTHONHOME" not in seen
    assert seen["XDG_CACHE_HOME"] == f"{checkout}/.snakemake/cache"
    assert seen["OPENBLAS_NUM_THREADS"] == "1"
