"""One Snakemake run: its checked config, its results folder, and the plan of what to compute."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from thermolearn.core.errors import ThermolearnError
from thermolearn.pipeline import config as configs
from thermolearn.pipeline import config_file, data_store, environment, netcdf, protection, submission
from thermolearn.pipeline.files import claim
from thermolearn.pipeline.host import Host
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.planner import Plan
from thermolearn.pipeline.registry import stages
from thermolearn.pipeline.requests import Requests


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except ThermolearnError as error:
        sys.exit(f"thermolearn: {error}")


def _read_config(host: Host, config: dict[str, Any]) -> configs.Config:
    """`config` is Snakemake's. On a cluster node it has only `results`, and there are no studies."""
    if not host.plans:
        return configs.Config(configs.check_results(config.get("results", "results")), seed=0, studies={})
    if host.is_module:
        given = config_file.overlay({}, config)
        return configs.check(given if "studies" in given else configs.merged([], given))
    # Snakemake's own reading turns `no` into False and drops a repeated key, so read the files again.
    written = configs.merged(host.config_files, host.config_overrides)
    checked = configs.check(written, [file.parent for file in host.config_files])
    config.clear()
    config.update(written)
    host.pass_on_only("results", checked.results)
    return checked


class Run:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self.host = Host(workflow)
        with _without_traceback(), environment.plain_matplotlib():
            self.config = _read_config(self.host, config)
        self.layout = Layout(Path(self.config.results))
        self.host.quote_config()
        environment.prepare(self.host.uses_conda)

    @cached_property
    def chosen(self) -> configs.Config:
        """The config; if the targets are all of the form study_<name>, with those studies alone."""
        targets = self.host.targets - set(stages())
        names = [name for name in self.config.studies if configs.target_of(name) in targets]
        return self.config.only(names) if names and len(names) == len(targets) else self.config

    @cached_property
    def possible_requests(self) -> Requests:
        """One for each local rule."""
        return Requests.of(self.layout, self.config)

    @cached_property
    def requests(self) -> Requests:
        """Those of the chosen studies."""
        whole = self.chosen is self.config
        return self.possible_requests if whole else Requests.of(self.layout, self.chosen)

    @cached_property
    def plan(self) -> Plan:
        """Made when the first job asks for it, so that `--lint` and the like touch no results."""
        with _without_traceback():
            self._take_folder()
            plan = Plan(self.layout, self.chosen.tables_of_cells)
            if self.host.executes:
                data_store.keep(self.layout, [table.settings for table in self.chosen.tables_of_cells])
        remarks = [f"{name}: {line}" for name, study in self.chosen.studies.items() for line in study.remarks]
        self.host.say(remarks + plan.summary(stages() if self.host.forces_all else self.host.forced_rules))
        return plan

    def prepare(self) -> None:
        """Every job calls this while Snakemake plans, so that no target gets past the lock and the checks."""
        if self.host.plans:
            _ = self.plan

    def _take_folder(self) -> None:
        """Lock the results folder, and refuse one that the run could not use or would harm."""
        if self.host.submits:
            submission.check_paths(self.layout.root, Path.cwd(), self.host.executor_settings)
            self.host.watch_queue()
        inputs = [*self.host.config_files, *self.config.input_files]
        protection.refuse_overlap(inputs, protection.touched_by_a_run(self.layout, self.requests.all))
        if self.host.changes_files:
            self._lock = claim(self.layout.root)
        for name, study in self.chosen.studies.items():
            for table in study.tables:
                netcdf.refuse_newer(self.layout.root / name / f"{table.name}.nc")
