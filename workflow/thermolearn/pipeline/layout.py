"""Where things lie: in a results folder, and in the workflow."""

import re
from dataclasses import dataclass
from pathlib import Path

from thermolearn.study.records import Stage

DRAWN = ".drawn"  # in a study's folder: copies of its figures, which spare redrawing
REPORT_FILES = ("report.html", "claims.csv", "flagged.csv")
RESERVED_NAMES = ("cells", "logs", *REPORT_FILES, "README.md")
DIGEST = re.compile("[0-9a-f]{12,}")
REPORT_TEMPLATES = Path(__file__).parents[1] / "report/templates"


def workflow_folder() -> Path:
    """The folder of the Snakefile: inside the package when installed from a wheel, else the checkout."""
    package = Path(__file__).parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


CONDA_FILE = str(workflow_folder() / "envs/environment.yaml")


def workflow_arguments() -> list[str]:
    """What makes Snakemake run this workflow from any folder."""
    folder = workflow_folder()
    return ["--snakefile", str(folder / "Snakefile"), "--workflow-profile", str(folder / "profiles/default")]


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def cells(self) -> Path:
        return self.root / "cells"

    def folder(self, stage: Stage) -> Path:
        return self.cells / stage.fingerprint / stage.name

    def shard(self, stage: Stage, name: str) -> Path:
        return self.folder(stage) / f"{name}.nc"

    def spec(self, name: str) -> Path:
        return self.cells / "specs" / f"{name}.json"

    def data(self, sha256: str) -> Path:
        return self.cells / "data" / f"{sha256}.npy"

    def request(self, owner: str, name: str) -> Path:
        return self.root / ".requests" / owner / f"{name}.json"

    def requests(self) -> list[Path]:
        """The last request of each local job, whichever config it came from."""
        return sorted(self.root.glob(".requests/*/*.json"))

    def log(self, name: str, folder: str = "") -> Path:
        return self.root / "logs" / folder / f"{name}.log"


def stored(folder: Path, pattern: str) -> list[Path]:
    """The store's own files, which are named by a digest. Others are not ours to judge."""
    return sorted(path for path in folder.glob(pattern) if DIGEST.fullmatch(path.stem))


def receipt_of(shard: Path) -> Path:
    return shard.with_suffix(".json")
