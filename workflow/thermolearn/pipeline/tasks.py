"""The jobs that a run has to do, as a user thinks of them: for which studies, and how long."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from thermolearn.pipeline.planner import JOB_SECONDS
from thermolearn.pipeline.registry import stages
from thermolearn.pipeline.run import Run

# Rough, but they only weight the progress bar.
FIGURE_SECONDS = 0.7
VALUE_SECONDS = 2e-5  # to gather, draw or report one value of a table
REPORT_SECONDS = 1.0


@dataclass(frozen=True)
class Task:
    studies: list[str]
    seconds: float


def tasks(run: Run) -> dict[int, Task]:
    """By the number of the job. Those that only write down a request are left out."""
    by_output = _shards(run) | _local(run)
    return {
        number: by_output[file]
        for number, outputs in run.host.due_jobs.items()
        for file in map(Path, outputs)
        if file in by_output
    }


def _shards(run: Run) -> dict[Path, Task]:
    users = defaultdict(list)
    for name, study in run.work.config.studies.items():
        for table in study.tables_of_cells:
            for path in run.work.plan.shards(table):
                for stage in table.stage.chain:
                    users[stage.name, path.stem].append(name)
    known, specs = stages(), run.work.plan.specs
    return {
        run.layout.shard(known[stage], shard): Task(
            list(dict.fromkeys(names)), JOB_SECONDS + specs[shard].seconds(known[stage])
        )
        for (stage, shard), names in users.items()
    }


def _local(run: Run) -> dict[Path, Task]:
    found = {}
    for request in run.work.requests.by_owner.values():
        study = run.work.config.studies.get(request.study)
        values = sum(table.size * table.length for table in (study or run.work.config).tables_of_cells)
        seconds = JOB_SECONDS + VALUE_SECONDS * values
        if study is None:
            seconds += REPORT_SECONDS
        elif request in run.work.requests.to_draw:
            seconds += FIGURE_SECONDS * len(study.chosen_figures)
        found[Path(request.files()[0])] = Task([request.study] if study else [], seconds)
    return found
