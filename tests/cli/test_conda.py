"""`--sdm conda` with a real conda from conda-forge."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import xarray as xr

from workflow_runner import Project

STUDY = {"a": {"kind": "capacity", "n": 3, "alpha": [1, 2], "draws": 4, "figures": ["capacity"]}}


@pytest.fixture
def base(tmp_path):
    """The base environment of a new conda. Its packages are kept in the test's folder."""
    tool = shutil.which("micromamba") or shutil.which("conda")
    if not tool:
        pytest.skip("no conda here: neither micromamba nor conda was found")
    folder = tmp_path / "base"
    create = [tool, "create", "--quiet", "--yes", "--prefix", folder, "--override-channels"]
    packages = {"CONDA_PKGS_DIRS": str(tmp_path / "packages")}
    subprocess.run([*create, "--channel", "conda-forge", "conda"], env=os.environ | packages, check=True)
    (folder / ".condarc").write_text(
        "channels: [conda-forge]\nchannel_priority: strict\nregister_envs: false\n"
    )
    yield folder
    shutil.rmtree(tmp_path)  # some 2 GB


@pytest.mark.slow
def test_jobs_run_in_the_conda_environment_although_a_virtual_one_comes_first(base, tmp_path):
    project = Project(tmp_path / "study")
    # As after `conda activate base`, and then the activation of Snakemake's own environment.
    path = [str(Path(sys.executable).parent), f"{base}/bin", f"{base}/condabin", os.environ["PATH"]]
    project.environment |= {
        "PATH": os.pathsep.join(path),
        "CONDA_PREFIX": str(base),
        "CONDA_DEFAULT_ENV": "base",
        "CONDA_SHLVL": "1",
        "CONDA_PKGS_DIRS": str(tmp_path / "packages"),
    }
    project.run(STUDY, "--sdm", "conda", cores=2)

    (python,) = project.folder.glob(".snakemake/conda/*/bin/python")
    code = "import platform, numpy; print(f'python {platform.python_version()}, numpy {numpy.__version__},')"
    theirs, ours = (
        subprocess.check_output([one, "-I", "-c", code], text=True) for one in (python, sys.executable)
    )
    assert theirs != ours, "the two environments cannot be told apart"
    for file in (*project.shards(), *project.results.glob("a/*.nc")):
        assert xr.load_dataset(file).library_versions.startswith(theirs.strip())
    assert (project.results / "a/figures/capacity.png").is_file()
