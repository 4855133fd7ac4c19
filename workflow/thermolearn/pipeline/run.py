"""One Snakemake run as the rules see it: its config, its plan, and the paths and resources of its jobs."""

import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient, report
from snakemake.logging import logger

from thermolearn.model.errors import ThermolearnError
from thermolearn.model.keys import digest
from thermolearn.pipeline import config as configs
from thermolearn.pipeline import config_file, netcdf, submission
from thermolearn.pipeline.captions import as_rst, parameters
from thermolearn.pipeline.files import claim
from thermolearn.pipeline.kinds import stages
from thermolearn.pipeline.layout import Layout, receipt_of, workflow_folder
from thermolearn.pipeline.planner import Plan
from thermolearn.pipeline.records import Stage, Table
from thermolearn.pipeline.requests import Request, figure_request, gather_request, report_request
from thermolearn.pipeline.resources import START_MB, Resources
from thermolearn.pipeline.spec import Spec


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except ThermolearnError as error:
        sys.exit(f"thermolearn: {error}")


class Run:
    """On a cluster node, which parses the Snakefile again, only `results` is read and nothing is planned."""

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self.workflow = workflow
        self.stages = list(stages().values())
        self.environment = str(workflow_folder() / "envs/environment.yaml")
        self.studies: Mapping[str, configs.Order] = {}
        with _without_traceback():
            if workflow.is_main_process:
                self.config = self._load(config)
                self.studies, results = self.config.studies, self.config.results
            else:
                results = configs.check_results(config.get("results", "results"))
        submission.quote_config(workflow.config_settings)
        self.layout = Layout(Path(results))
        self.resources = Resources(self._spec)
        pairs = self.studies.items()
        gathers = [gather_request(self.layout, name, order) for name, order in pairs]
        drawings = [figure_request(self.layout, name, order) for name, order in pairs]
        self.gathers, self.drawings = ([one for one in own if one.outputs] for own in (gathers, drawings))
        idle = tuple(one for one in (*gathers, *drawings) if not one.outputs)
        self.reports = [report_request(self.layout, self.config, idle)] if self.studies else []
        self.requests = {one.owner: one for one in (*self.gathers, *self.drawings, *self.reports)}
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
        os.environ["THERMOLEARN_JOB"] = str(Path(__file__).parents[1] / "_job.py")
        # Every file is written once and then renamed, and many cluster file systems have no locks.
        os.environ.setdefault("HDF5_USE_FILE_LOCKING", "FALSE")

    def _load(self, config: dict[str, Any]) -> configs.Config:
        if not self.workflow.modifier.is_main_snakefile():
            given = config_file.overlay({}, config)
            return configs.check(given if "studies" in given else configs.merged([], given))
        # Snakemake's own reading turns `no` into False and drops a repeated key, so read the files again.
        settings = self.workflow.config_settings
        files = list(settings.configfiles)
        written = configs.merged(files, dict(settings.config))
        checked = configs.check(written, [file.parent for file in files])
        config.clear()
        config.update(written)
        # Submitted jobs get only this key, so that editing the file cannot reach those in the queue.
        settings.configfiles, settings.config_args = [], [config_file.as_argument("results", checked.results)]
        return checked

    @cached_property
    def plan(self) -> Plan:
        """Made when the first job asks for it, so that `--lint` and the like touch no results."""
        with _without_traceback():
            if self.workflow.non_local_exec:
                submission.check_paths(self.layout.root, Path.cwd(), self.workflow.executor_settings)
            if self.workflow.executor_plugin is not None and not self.workflow.dryrun:
                self._lock = claim(self.layout.root)
            for request in self.gathers:
                for file in request.files(".nc"):
                    netcdf.refuse_newer(Path(file))
            plan = Plan(self.layout, self._tables(""))
        self._announce(plan)
        return plan

    def _announce(self, plan: Plan) -> None:
        dag = self.workflow.dag_settings
        counts = plan.counts(
            [stage.name for stage in self.stages] if dag.forceall else map(str, dag.forcerun)
        )
        lines = [f"{path} is damaged; its cells are computed again." for path in plan.damaged]
        counts["all stages"] = sum(c[0] for c in counts.values()), sum(c[1] for c in counts.values())
        lines += [f"{name}: {old} cells reused, {new} to compute" for name, (old, new) in counts.items()]
        logger.info("\n".join(f"thermolearn: {line}" for line in lines))

    def _tables(self, study: str) -> list[Table]:
        """Those of the study, or of all studies for the report, which belongs to none."""
        orders = [self.studies[study]] if study else self.studies.values()
        return [table for order in orders for table in order.tables if isinstance(table, Table)]

    def targets(self, wildcards: Any) -> list[str]:
        """Requests and shards are targets too: Snakemake remakes no missing input of a finished job."""
        shards = [path for request in self.gathers for path in self.shards(request)(wildcards)]
        files = [file for request in self.requests.values() for file in (request.path, *request.files())]
        return files + shards if self.plan else []

    def shards(self, request: Request) -> Callable[[Any], list[str]]:
        tables = self._tables(request.study)
        return lambda wildcards: sorted({str(path) for table in tables for path in self.plan.shards(table)})

    def tables_for(self, request: Request) -> list[str]:
        names = {name for figure in self.studies[request.study].figures for name in figure.tables}
        return [str(request.folder / f"{name}.nc") for name in sorted(names)]

    def figures_of(self, request: Request) -> list[Any]:
        """With captions and categories for `snakemake --report`, which takes a caption only as a file."""
        order, outputs = self.studies[request.study], request.files(".pdf")
        for figure, png in zip(order.figures, request.files(".png"), strict=True):
            caption = self.workflow.snakemake_tmp_dir / f"{digest(png)}.rst"
            caption.write_text(
                as_rst(f"{figure.caption} Study: {parameters(order.study)}."), encoding="utf-8"
            )
            redrawn = order.study.reproduces.get(figure.name)
            category, labels = "The papers" if redrawn else "Additions", {"figure": redrawn or figure.name}
            outputs.append(report(png, str(caption), category, request.study, labels))
        return outputs

    def reported(self) -> list[str]:
        return [file for one in (*self.gathers, *self.drawings) for file in one.files((".nc", ".png"))]

    def rule_name(self, verb: str, request: Request) -> str:
        plain = re.fullmatch(r"\w+", request.study, re.ASCII)
        return f"{verb}_{request.study if plain else digest(request.study, 8)}"

    def request_text(self, wildcards: Any) -> str:
        return self.requests[wildcards.owner].text

    def request_memory(self, request: Request) -> int:
        tables = self._tables(request.study)
        values = sum(math.prod(len(a.values) for a in table.grid.values()) * table.length for table in tables)
        return START_MB + values // 1500

    def spec_text(self, wildcards: Any) -> str:
        return self._spec(wildcards.shard).text

    @cached_property
    def _specs(self) -> dict[str, Spec]:
        return {use.spec.name: use.spec for use in self.plan.uses.values()}

    def _spec(self, name: str) -> Spec:
        if self.workflow.is_main_process and name in self._specs:
            return self._specs[name]
        return Spec.parse(self.layout.spec(name).read_text())

    def shard_inputs(self, stage: Stage) -> Callable[[Any], list[Any]]:
        """Ancient, since a shard is defined by its name and not by dates; but a forced stage passes on."""

        def inputs(wildcards: Any) -> list[Any]:
            files = [ancient(str(self.layout.spec(wildcards.shard)))]
            if stage.upstream:
                path = str(self.layout.shard(stage.upstream, wildcards.shard))
                files.append(path if self.workflow.dag_settings.forcerun else ancient(path))
            return files

        return inputs

    def shard_outputs(self, stage: Stage) -> dict[str, str]:
        shard = self.layout.shard(stage, "{shard}")
        return {"shard": str(shard), "receipt": str(receipt_of(shard))}

    def stage_text(self, stage: Stage) -> Callable[[Any], str]:
        return lambda wildcards: stage.text
