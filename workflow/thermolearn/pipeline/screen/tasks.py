"""The jobs that a run has to do, as a user thinks of them: for which studies, and how long."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from thermolearn.pipeline.config.config import Config
from thermolearn.pipeline.config.registry import stages
from thermolearn.pipeline.store.planner import JOB_SECONDS, Plan
from thermolearn.pipeline.store.requests import Requests

# Rough, but they only weight the progress bar.
FIGURE_SECONDS = 0.7  # to draw one figure in all its formats
VALUE_SECONDS = 2e-5  # to gather, draw or report one value of a table
REPORT_SECONDS = 1.0


@dataclass(frozen=True)
class Task:
    studies: list[str]
    seconds: float


def tasks(due_jobs: dict[int, list[str]], config: Config, plan: Plan, requests: Requests) -> dict[int, Task]:
    """The task of each job, by its number. `due_jobs` gives the outputs of each.

    Jobs that only write down a request or a list of cells are left out.
    """
    by_output = _shard_tasks(config, plan) | _request_tasks(config, requests)
    return {
        number: by_output[file]
        for number, outputs in due_jobs.items()
        for file in map(Path, outputs)
        if file in by_output
    }


def _shard_tasks(config: Config, plan: Plan) -> dict[Path, Task]:
    users = defaultdict(list)
    for name, study in config.studies.items():
        for table in study.tables_of_cells:
            for path in plan.shards(table):
                for stage in table.stage.chain:
                    users[stage.name, path.stem].append(name)
    known, specs = stages(), plan.specs
    return {
        plan.layout.shard(known[stage], shard): Task(
            list(dict.fromkeys(names)), JOB_SECONDS + specs[shard].seconds(known[stage])
        )
        for (stage, shard), names in users.items()
    }


def _request_tasks(config: Config, requests: Requests) -> dict[Path, Task]:
    found = {}
    for request in requests.by_owner.values():
        study = config.studies.get(request.study)
        values = sum(table.size * table.length for table in (study or config).tables_of_cells)
        seconds = JOB_SECONDS + VALUE_SECONDS * values
        if study is None:
            seconds += REPORT_SECONDS
        elif request in requests.to_draw:
            seconds += FIGURE_SECONDS * len(study.chosen_figures)
        found[Path(request.files()[0])] = Task([request.study] if study else [], seconds)
    return found
