"""The names, inputs and resources of the rules that gather a study's tables, draw its figures and report.

Inputs that depend on the plan are given as functions, so that the plan is made only when a job needs it.
"""

from collections.abc import Callable, Iterable
from typing import Any

from snakemake.io import report

from thermolearn.core.keys import digest
from thermolearn.pipeline.cluster import resources
from thermolearn.pipeline.config.captions import as_rst, parameters
from thermolearn.pipeline.config.config import target_of
from thermolearn.pipeline.rules.workflow_run import WorkflowRun
from thermolearn.pipeline.store.requests import Request


class StudyJobs:
    def __init__(self, run: WorkflowRun) -> None:
        self._run, self._studies = run, run.config.studies
        self.to_gather = run.all_studies.requests.to_gather
        self.to_draw = run.all_studies.requests.to_draw
        self.to_report = run.all_studies.requests.to_report
        self.target_names = {target_of(name): name for name in self._studies}

    def request_file(self, request: Request) -> Callable[[Any], str]:
        """The job's first input, which is written anew whenever the job is due, and is ancient otherwise.

        Asking for it also prints what the job will overwrite or remove.
        """

        def path(wildcards: Any) -> str:
            workload = self._run.workload
            own = workload.requests.by_owner[request.owner]
            if own.owner not in self._run.asked_for:
                self._run.asked_for[own.owner] = own
                if workload.is_due(own):
                    self._run.snakemake.log(workload.overwrite_warnings(own))
            return self._run.ancient_unless_outdated(own.path)

        return path

    def request_as_text(self, wildcards: Any) -> str:
        return self._run.workload.requests.by_owner[wildcards.owner].text

    def megabytes(self, request: Request) -> int:
        """The report belongs to no study, and reads all."""
        owner = self._studies.get(request.study, self._run.config)
        return resources.table_megabytes(owner.tables_of_cells)

    def drawing_threads(self, request: Request) -> Callable[[Any], int]:
        """The cores are shared among the studies that have figures to draw."""

        def threads(wildcards: Any) -> int:
            if not self._run.snakemake.runs_jobs_itself:
                return 1
            share = self._run.snakemake.jobs_at_a_time // max(1, len(self._run.workload.studies_to_draw))
            return max(1, min(share, len(self._studies[request.study].chosen_figures)))

        return threads

    def shards(self, request: Request) -> Callable[[Any], list[str]]:
        """The files that hold the study's cells."""
        return lambda wildcards: self._run.workload.shards_of(request.study)

    def tables_drawn(self, request: Request) -> list[str]:
        return self._run.all_studies.tables_drawn(request)

    def captioned_pictures(self, request: Request) -> list[Any]:
        """The PNG files, marked for `snakemake --report`, which takes a caption only as a file."""
        study, pictures = self._studies[request.study], []
        others = "Additions" if any(one.reproduces for one in self._studies.values()) else "Studies"
        for figure, png in zip(study.chosen_figures, request.files(".png"), strict=True):
            caption = self._run.snakemake.scratch_folder / f"{digest(png)}.rst"
            caption.write_text(as_rst(f"{figure.caption} Study: {parameters(study)}."), encoding="utf-8")
            redrawn = study.reproduces.get(figure.name)
            category, labels = "The papers" if redrawn else others, {"figure": redrawn or figure.name}
            pictures.append(report(png, str(caption), category, request.study, labels))
        return pictures

    def all_files(self, suffix: str) -> Callable[[Any], list[str]]:
        """The tables or figures of the studies that the run builds."""
        return lambda wildcards: self._run.workload.files_of_studies(suffix)

    def targets(self, wildcards: Any) -> list[str]:
        """Requests and shards are targets too: Snakemake remakes no missing input of a finished job."""
        workload = self._run.workload
        return [*_with_outputs(workload.requests.by_owner.values()), *map(str, workload.plan.all_shards)]

    def targets_of(self, study: str) -> Callable[[Any], list[str]]:
        """One study's files, and the report unless that would wait for studies that were not asked for."""

        def files(wildcards: Any) -> list[str]:
            workload = self._run.workload
            if set(map(target_of, workload.config.studies)) <= self._run.snakemake.targets:
                return self.targets(wildcards)
            own = [request for request in workload.requests.by_owner.values() if request.study == study]
            return [*_with_outputs(own), *workload.shards_of(study)]

        return files


def _with_outputs(requests: Iterable[Request]) -> list[str]:
    return [file for request in requests for file in (request.path, *request.files())]
