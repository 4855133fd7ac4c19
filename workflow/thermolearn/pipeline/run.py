"""One Snakemake run: its checked config, its results folder, and the plan of what to compute."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from thermolearn.core.errors import ThermolearnError
from thermolearn.pipeline import config as configs
from thermolearn.pipeline import config_file, data_store, environment, submission
from thermolearn.pipeline.files import claim, write_text
from thermolearn.pipeline.host import Host
from thermolearn.pipeline.registry import stages
from thermolearn.pipeline.requests import Request
from thermolearn.pipeline.work import Work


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
        gc.freeze()  # what Snakemake has loaded stays, and need not be searched for garbage again and again
        with _without_traceback(), environment.plain_matplotlib():
            self.config = _read_config(self.host, config)
        self.whole = Work(self.config)  # each of its requests has a rule
        self.layout = self.whole.layout
        self.asked_for: dict[str, Request] = {}  # the requests that the targets lead to, by owner
        self.host.quote_config()
        environment.prepare(self.host.uses_conda)

    @cached_property
    def work(self) -> Work:
        """Made when the first job asks for it, so that `--lint` and the like touch no results."""
        work = self._chosen()
        with _without_traceback():
            self._take_folder(work)
            lines = work.announcement(stages() if self.host.forces_all else self.host.forced_rules)
            if self.host.runs_jobs_itself:
                self._get_ready(work)
            if self.host.executes:
                data_store.keep(self.layout, [table.settings for table in work.config.tables_of_cells])
        self.host.say(lines)
        return work

    def prepare(self) -> None:
        """Every job calls this while Snakemake plans, so that no target gets past the lock and the checks."""
        if self.host.plans:
            _ = self.work

    def _chosen(self) -> Work:
        """If the targets are study_<name>, and rules that those studies need anyway, then they alone."""
        names = [name for name in self.config.studies if configs.target_of(name) in self.host.targets]
        own = {configs.rule_of(verb, name) for verb in ("gather", "figures") for name in names}
        own |= {*map(configs.target_of, names), *stages(), "claims_and_report"}
        return Work(self.config.only(names)) if names and self.host.targets <= own else self.whole

    def _take_folder(self, work: Work) -> None:
        """Lock the results folder, and refuse one that the run could not use or would harm."""
        if self.host.submits:
            submission.check_paths(self.layout.root, Path.cwd(), self.host.executor_settings)
            self.host.watch_queue()
        work.protect([*self.host.config_files, *self.config.input_files])
        if self.host.changes_files:
            self._lock = claim(self.layout.root)
        work.refuse_newer_tables()

    def _get_ready(self, work: Work) -> None:
        """For jobs on this machine. Writing the lists of cells here spares the jobs of the rule `spec`."""
        if not self.host.is_module:
            self.host.lift_rate_limit()
        work.start_workers(self.host.jobs_at_a_time)
        for name, spec in {spec.name: spec for _, spec in work.plan.to_compute}.items():
            write_text(self.layout.spec(name), spec.text)
