"""The paths of a results folder and of the workflow's own files.

The rules of the stages write out the paths of shards, lists of cells and logs, and must agree with `Layout`.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from thermolearn.core.keys import digest
from thermolearn.study.records import Stage

DRAWN = ".drawn"  # in a study's folder: copies of its figures, which spare redrawing
PREVIEWS = ".previews"  # there too: the report's pictures, if the style asks for no PNG files
REPORT_FILES = ("report.html", "claims.csv", "flagged.csv")
RESERVED_NAMES = ("cells", "logs", *REPORT_FILES, "README.md")
DIGEST = re.compile("[0-9a-f]{16}|[0-9a-f]{64}")  # the name of a shard or a request, or of a copy of data
FINGERPRINT = re.compile("[0-9a-f]{12}")
REPORT_TEMPLATES = Path(__file__).parents[1] / "report/templates"


def workflow_folder() -> Path:
    """The folder of the Snakefile: inside the package when installed from a wheel, else the checkout."""
    package = Path(__file__).parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


CONDA_FILE = str(workflow_folder() / "envs/environment.yaml")
MANUAL = workflow_folder() / "docs"


def workflow_arguments() -> list[str]:
    """What makes Snakemake run this workflow from any folder."""
    folder = workflow_folder()
    return ["--snakefile", str(folder / "Snakefile"), "--workflow-profile", str(folder / "profiles/default")]


@dataclass(frozen=True)
class Layout:
    """The paths within the results folder `root`."""

    root: Path

    @property
    def cells(self) -> Path:
        return self.root / "cells"

    def folder(self, stage: Stage) -> Path:
        return self.cells / stage.fingerprint / stage.name

    def shard(self, stage: Stage, name: str) -> Path:
        return self.folder(stage) / f"{name}.nc"

    def stage_folders(self) -> list[Path]:
        """The folders of shards, whichever code wrote them."""
        return sorted(path for path in self.cells.glob("*/*/") if FINGERPRINT.fullmatch(path.parent.name))

    def of_stages(self, pattern: str) -> list[Path]:
        """Our own files in those folders."""
        return [path for folder in self.stage_folders() for path in stored(folder, pattern)]

    def spec(self, name: str) -> Path:
        return self.cells / "specs" / f"{name}.json"

    def data(self, sha256: str) -> Path:
        return self.cells / "data" / f"{sha256}.npy"

    def request(self, owner: str, name: str) -> Path:
        return self.root / ".requests" / owner / f"{name}.json"

    def requests_of(self, study: str, function: str) -> Path:
        """The folder with a job's last request and its records. Its name is the job's `owner`.

        Stored records must be found again, so the function counts under the name that it had in format 1.
        """
        return self.root / ".requests" / digest([study, function.replace(".jobs.", ".")])

    def requests(self) -> list[Path]:
        """The last request of each local job, whichever config it came from."""
        return sorted(self.root.glob(".requests/*/*.json"))

    @property
    def replaced(self) -> Path:
        """Copies of the outputs that were edited or damaged when a run replaced them."""
        return self.root / ".replaced"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    def log(self, name: str, folder: str = "") -> Path:
        return self.logs / folder / f"{name}.log"


def stored(folder: Path, pattern: str) -> list[Path]:
    """The store's own files, which are named by a digest. Others are not ours to judge."""
    return sorted(path for path in folder.glob(pattern) if DIGEST.fullmatch(path.stem))


def manifest_of(shard: Path) -> Path:
    return shard.with_suffix(".json")
