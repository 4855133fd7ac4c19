"""The ways to get the workflow without working in its checkout."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
import xarray as xr

import thermolearn as tl
from workflow_runner import ROOT

pytestmark = pytest.mark.slow
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def call(*command, cwd, env=ENVIRONMENT):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def source(tmp_path):
    """A repository with the working tree's files, committed or not."""
    folder = tmp_path / "source"
    for name in ("config", "docs", "envs", "profiles", "workflow"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Snakefile", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        call(*git, *step, cwd=folder)
    return folder


@pytest.fixture
def scripts(tmp_path):
    """The bin folder of a new environment that borrows this one's libraries, but not its thermolearn."""
    folder = tmp_path / "environment"
    venv.create(folder, with_pip=True, symlinks=True)
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


def install(scripts, *what):
    call(scripts / "pip", "install", "--no-deps", "--ignore-installed", *what, cwd=scripts)
    where = "from thermolearn.pipeline.layout import workflow_folder; print(workflow_folder())"
    return Path(call(scripts / "python", "-c", where, cwd=scripts).strip())


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installation_gives_a_working_command(route, source, scripts, tmp_path):
    if route == "wheel":
        call(scripts / "pip", "wheel", "--no-deps", source, cwd=tmp_path)
        (what,) = tmp_path.glob("*.whl")
        assert not [name for name in zipfile.ZipFile(what).namelist() if "__pycache__" in name]
    else:
        what = f"git+{source.as_uri()}"
    packaged = install(scripts, what)
    assert packaged.is_relative_to(scripts.parent)
    for name in ("config", "profiles", "workflow/report", "workflow/rules", "workflow/schemas"):
        for file in (path for path in (source / name).rglob("*") if path.is_file()):
            assert (packaged / file.relative_to(source)).read_bytes() == file.read_bytes()
    assert (packaged / "envs/environment.yaml").is_file() and (packaged / "docs/outputs.md").is_file()
    assert os.access(packaged / "profiles/pbs/status.sh", os.X_OK)
    shutil.rmtree(source)

    (empty := tmp_path / "empty").mkdir()
    command = scripts / "thermolearn"
    assert "fig6" in call(command, "status", cwd=empty)
    call(command, "init", cwd=empty)
    if route == "git":  # the starter's figures are drawn once, from the wheel
        (empty / "config.yaml").write_text(
            "studies: {my_study: {k: 1, nu: 1, exact_heat: false, figures: []}}"
        )
    call(command, "run", cwd=empty)
    table = xr.load_dataset(empty / "results/my_study/efficiency.nc")
    expected = tl.steady_state("hebbian", 1, 1, exact_heat=False).efficiency_closure
    assert table.efficiency_closure.sel(algorithm="hebbian", nu=1).item() == pytest.approx(expected.item())
    assert bool(list(empty.glob("results/my_study/figures/*.png"))) == (route == "wheel")
    assert re.search(r"my_study +[1-9]\d* +0 +-\n", call(command, "status", cwd=empty))
    assert "0 problems" in call(command, "check", cwd=empty)
    assert "Nothing to remove" in call(command, "prune", cwd=empty)


def test_an_editable_installation_uses_the_checkout(source, scripts):
    assert install(scripts, "--editable", source) == source
    assert not list(scripts.parent.rglob("_workflow"))


def test_the_workflow_is_a_module_of_another(tmp_path):
    """Runs the example of the manual, and then a changed study."""
    example = (ROOT / "docs/installation.md").read_text().split("```snakemake\n")[1].split("```")[0]
    for text, rates in ((example, 2), (example.replace("[1, 2]", "[1]"), 1)):
        (tmp_path / "Snakefile").write_text(text)
        call(sys.executable, "-m", "snakemake", "--cores", "1", cwd=tmp_path, env=os.environ)
        assert int((tmp_path / "rows.txt").read_text()) == 1 + 3 * rates  # a header, and three algorithms
    assert (tmp_path / "learning/rates/efficiency.nc").is_file()
    assert not (tmp_path / "results").exists()
