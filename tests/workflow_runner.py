"""Run the real workflow in a scratch folder, and count the cells that it stores."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter

import netCDF4
import xarray as xr
import yaml

from folders import ROOT
from thermolearn.pipeline.store.spec import Spec


class Project:
    """With `own_code`, the folder gets a copy of the workflow and the package that a test may edit."""

    def __init__(self, folder, *, own_code=False, snakefile="Snakefile", results="results"):
        self.folder, self.config, self.results = folder, folder / "config.yaml", folder / results
        self.source = folder / "source" if own_code else ROOT
        folder.mkdir(exist_ok=True)
        if own_code:
            for name in ("workflow", "config", "profiles", "envs"):
                shutil.copytree(ROOT / name, self.source / name)
            shutil.copy(ROOT / "Snakefile", self.source)
        self.snakefile = self.source / snakefile
        path = os.pathsep.join(map(str, [self.source / "workflow", self.snakefile.parent]))
        self.environment = os.environ | {"PYTHONPATH": path}
        self.output = ""

    def write(self, studies, **top):
        config = {"results": str(self.results.relative_to(self.folder)), "studies": studies, **top}
        self.config.write_text(yaml.safe_dump(config, allow_unicode=True, sort_keys=False), encoding="utf-8")

    def command(self, *flags, cores=1):
        profile = ["--workflow-profile", str(self.source / "profiles/default")]
        common = ["--snakefile", str(self.snakefile), "--configfile", str(self.config), *profile]
        return [sys.executable, "-m", "snakemake", *common, "--cores", str(cores), *flags]

    def start(self, *flags, cores=1, prefix=()):
        return subprocess.Popen(
            [*prefix, *self.command(*flags, cores=cores)],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, studies=None, *flags, cores=1, fails=False):
        """Returns the cells that were written, by stage, after checking that the run announced just those."""
        if studies is not None:
            self.write(studies)
        before = self.shards()
        # A run sets future dates back, which writes no cell: the file stays the same one.
        ahead = {path: path.stat().st_ino for path, stamp in before.items() if stamp > time.time_ns()}
        process = self.start(*flags, cores=cores)
        self.output = process.communicate(timeout=900)[0]
        assert (process.returncode != 0) == fails, self.output
        written = Counter()
        for path, stamp in self.shards().items():
            if before.get(path) != stamp and ahead.get(path) != path.stat().st_ino:
                with netCDF4.Dataset(path) as shard:
                    written[path.parent.name] += Spec.parse(shard.spec).size
        if not fails and "-n" not in flags:
            announced = re.findall(
                r"thermolearn: (\w+): \d+ cells reused, ([1-9]\d*) to compute", self.output
            )
            assert {stage: int(count) for stage, count in announced} == written, self.output
        return dict(written)

    def shards(self):
        return {path: path.stat().st_mtime_ns for path in self.results.glob("cells/*/*/*.nc")}

    def rules_run(self):
        log = max(self.folder.glob(".snakemake/log/*.log")).read_text()
        return set(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", log))

    def table(self, study, name):
        return xr.load_dataset(self.results / study / f"{name}.nc")

    def edit(self, file, old, new):
        assert self.source != ROOT
        path = self.source / "workflow/thermolearn" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
