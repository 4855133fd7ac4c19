import re
import tomllib

import yaml

from workflow_runner import ROOT


def test_the_conda_environment_has_every_dependency_but_snakemake():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = {name.lower() for name in project["dependencies"] if not name.startswith("snakemake")}
    listed = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())["dependencies"]
    assert {re.sub("-base| ", "", name) for name in listed} == {
        *wanted,
        f"python{project['requires-python']}",
    }
