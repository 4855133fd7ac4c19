"""What the local rules fill in: those that gather a study's tables, draw its figures and write the report."""

import re
from collections.abc import Callable
from typing import Any

from snakemake.io import report

from thermolearn.core.keys import digest
from thermolearn.pipeline import resources
from thermolearn.pipeline.captions import as_rst, parameters
from thermolearn.pipeline.requests import Request, figure_request, gather_request, report_request
from thermolearn.pipeline.run import Run


class StudyJobs:
    """A request for each job. A study without tables or figures has no job for them, and a node has none."""

    def __init__(self, run: Run) -> None:
        self._run, self._studies = run, run.config.studies
        gathers = [gather_request(run.layout, name, study) for name, study in self._studies.items()]
        drawings = [figure_request(run.layout, name, study) for name, study in self._studies.items()]
        idle = tuple(request for request in (*gathers, *drawings) if not request.outputs)
        self.to_gather = [request for request in gathers if request.outputs]
        self.to_draw = [request for request in drawings if request.outputs]
        self.to_report = [report_request(run.layout, run.config, idle)] if self._studies else []
        self._requests = {one.owner: one for one in (*self.to_gather, *self.to_draw, *self.to_report)}

    def rule_name(self, verb: str, request: Request) -> str:
        plain = re.fullmatch(r"\w+", request.study, re.ASCII)
        return f"{verb}_{request.study if plain else digest(request.study, 8)}"

    def request_as_text(self, wildcards: Any) -> str:
        return self._requests[wildcards.owner].text

    def megabytes(self, request: Request) -> int:
        """The report belongs to no study, and reads all."""
        owner = self._studies.get(request.study, self._run.config)
        return resources.table_megabytes(owner.tables_of_cells)

    def shards(self, request: Request) -> Callable[[Any], list[str]]:
        """Those that hold the study's cells. A function, so that the plan is made only when it is needed."""
        tables = self._studies[request.study].tables_of_cells
        return lambda wildcards: sorted(
            {str(path) for table in tables for path in self._run.plan.shards(table)}
        )

    def tables_drawn(self, request: Request) -> list[str]:
        names = {name for figure in self._studies[request.study].chosen_figures for name in figure.tables}
        return [str(request.folder / f"{name}.nc") for name in sorted(names)]

    def captioned_pictures(self, request: Request) -> list[Any]:
        """The PNG files, marked for `snakemake --report`, which takes a caption only as a file."""
        study, pictures = self._studies[request.study], []
        for figure, png in zip(study.chosen_figures, request.files(".png"), strict=True):
            caption = self._run.host.scratch_folder / f"{digest(png)}.rst"
            caption.write_text(as_rst(f"{figure.caption} Study: {parameters(study)}."), encoding="utf-8")
            redrawn = study.reproduces.get(figure.name)
            category, labels = "The papers" if redrawn else "Additions", {"figure": redrawn or figure.name}
            pictures.append(report(png, str(caption), category, request.study, labels))
        return pictures

    def all_files(self, suffix: str) -> list[str]:
        return [file for request in (*self.to_gather, *self.to_draw) for file in request.files(suffix)]

    def targets(self, wildcards: Any) -> list[str]:
        """Requests and shards are targets too: Snakemake remakes no missing input of a finished job."""
        files = [file for request in self._requests.values() for file in (request.path, *request.files())]
        return files + [str(path) for path in self._run.plan.all_shards]
