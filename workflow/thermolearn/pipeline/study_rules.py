"""What the local rules fill in: those that gather a study's tables, draw its figures and write the report."""

from collections.abc import Callable, Iterable
from typing import Any

from snakemake.io import report

from thermolearn.core.keys import digest
from thermolearn.pipeline import resources
from thermolearn.pipeline.captions import as_rst, parameters
from thermolearn.pipeline.config import rule_of, target_of
from thermolearn.pipeline.requests import Request
from thermolearn.pipeline.run import Run


class StudyJobs:
    def __init__(self, run: Run) -> None:
        self._run, self._studies = run, run.config.studies
        self.to_gather = run.whole.requests.to_gather
        self.to_draw = run.whole.requests.to_draw
        self.to_report = run.whole.requests.to_report
        self.target_names = {target_of(name): name for name in self._studies}

    def rule_name(self, verb: str, request: Request) -> str:
        return rule_of(verb, request.study)

    def request_file(self, request: Request) -> Callable[[Any], str]:
        """The job's first input. Asking for it also settles whether the job is due."""

        def path(wildcards: Any) -> str:
            work, host = self._run.work, self._run.host
            own = work.requests.by_owner[request.owner]
            if own.owner not in self._run.asked_for:
                self._run.asked_for[own.owner] = own
                if work.is_due(own):
                    host.force(own.files())
                    host.say(work.losses(own))
            return own.path

        return path

    def request_as_text(self, wildcards: Any) -> str:
        return self._run.work.requests.by_owner[wildcards.owner].text

    def megabytes(self, request: Request) -> int:
        """The report belongs to no study, and reads all."""
        owner = self._studies.get(request.study, self._run.config)
        return resources.table_megabytes(owner.tables_of_cells)

    def drawing_threads(self, request: Request) -> Callable[[Any], int]:
        """The cores are shared among the studies that have figures to draw."""

        def threads(wildcards: Any) -> int:
            if not self._run.host.runs_jobs_itself:
                return 1
            share = self._run.host.jobs_at_a_time // max(1, len(self._run.work.studies_to_draw))
            return max(1, min(share, len(self._studies[request.study].chosen_figures)))

        return threads

    def shards(self, request: Request) -> Callable[[Any], list[str]]:
        """Those that hold the study's cells. A function, so that the plan is made only when it is needed."""
        tables = self._studies[request.study].tables_of_cells
        return lambda wildcards: sorted(
            {str(path) for table in tables for path in self._run.work.plan.shards(table)}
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

    def all_files(self, suffix: str) -> Callable[[Any], list[str]]:
        """Of the studies that the run builds."""

        def files(wildcards: Any) -> list[str]:
            requests = self._run.work.requests
            return [file for one in (*requests.to_gather, *requests.to_draw) for file in one.files(suffix)]

        return files

    def targets(self, wildcards: Any) -> list[str]:
        """Requests and shards are targets too: Snakemake remakes no missing input of a finished job."""
        return _with_files(self._run.work.requests.by_owner.values()) + list(
            map(str, self._run.work.plan.all_shards)
        )

    def targets_of(self, study: str) -> Callable[[Any], list[str]]:
        """One study's files, and the report unless that would wait for studies that were not asked for."""

        def files(wildcards: Any) -> list[str]:
            if set(map(target_of, self._run.work.config.studies)) <= self._run.host.targets:
                return self.targets(wildcards)
            own = [request for request in self._run.work.requests.by_owner.values() if request.study == study]
            tables = self._studies[study].tables_of_cells
            return _with_files(own) + [
                str(path) for table in tables for path in self._run.work.plan.shards(table)
            ]

        return files


def _with_files(requests: Iterable[Request]) -> list[str]:
    return [file for request in requests for file in (request.path, *request.files())]
