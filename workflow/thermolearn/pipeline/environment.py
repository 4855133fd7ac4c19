"""How a job is started, and what it finds in its environment."""

import os
import sys
from pathlib import Path

from thermolearn.pipeline.layout import workflow_folder

# The start of every job's command. The script's path is a variable, since it differs from node to node.
JOB = 'python -P "$THERMOLEARN_JOB"'
CONDA_FILE = str(workflow_folder() / "envs/environment.yaml")


def prepare() -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    os.environ["THERMOLEARN_JOB"] = str(Path(__file__).parents[1] / "_job.py")
    # Every file is written once and then renamed, and many cluster file systems have no locks.
    os.environ.setdefault("HDF5_USE_FILE_LOCKING", "FALSE")
