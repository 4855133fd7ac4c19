"""Print the lowest version of each dependency that pyproject.toml declares, as requirements for pip.

The cluster's plugins are left out, since the one for SLURM needs a newer NumPy than our lowest.
"""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"]:
    print(re.sub(r">=([\w.]+)(,<[\w.]+)?", r"==\1", requirement))
print(*project["optional-dependencies"]["test"], sep="\n")
