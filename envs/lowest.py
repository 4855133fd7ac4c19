"""Print the lowest version of each dependency that pyproject.toml declares, as requirements for pip."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["cluster"]:
    print(re.sub(r">=([\w.]+)(,<[\w.]+)?", r"==\1", requirement))
print(*extras["test"], sep="\n")
