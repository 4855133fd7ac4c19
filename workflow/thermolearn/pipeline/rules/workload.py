"""What a config still asks of its results folder, found from names and checksums without Snakemake."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import dropwhile
from pathlib import Path

from thermolearn.pipeline.config.config import Config
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.rules import workers
from thermolearn.pipeline.screen.progress import duration
from thermolearn.pipeline.store import data_store, netcdf, protection
from thermolearn.pipeline.store.manifests import Checksums, Manifest, obsolete_outputs
from thermolearn.pipeline.store.ownership import Ownership
from thermolearn.pipeline.store.planner import Plan
from thermolearn.pipeline.store.requests import Request, Requests
from thermolearn.study.records import Table

_LONG_SECONDS = 300  # a stage that takes longer and can be skipped is announced


class Workload:
    """The shards to compute (`plan`), and the jobs that gather, draw and report (`requests`).

    Lock the folder before asking for the plan or what is due, if the answer is to be acted on.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        self.layout = Layout(Path(config.results))
        self._checksums = Checksums(self.layout.root)

    @cached_property
    def requests(self) -> Requests:
        return Requests.of(self.layout, self.config)

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.layout, self.config.tables_of_cells)

    def is_due(self, request: Request) -> bool:
        """A job is due unless its manifest shows that the job's inputs and outputs are as it left them."""
        manifest = Manifest.of(Path(request.path))
        return not manifest or bool(self._checksums.changed({**manifest.read, **manifest.wrote}))

    @cached_property
    def studies_to_draw(self) -> set[str]:
        """The studies whose figures are due, or will be once their tables are gathered."""
        due = {one.study for one in (*self.requests.to_gather, *self.requests.to_draw) if self.is_due(one)}
        return due & {request.study for request in self.requests.to_draw}

    @property
    def is_done(self) -> bool:
        requests = self.requests.by_owner.values()
        fulfilled = (Path(request.path).exists() and not self.is_due(request) for request in requests)
        return not self.plan.to_compute and all(fulfilled)

    def outdated(self, is_forced: Callable[[str], bool]) -> set[str]:
        """The files to make again even if they exist: those whose job is due, or reads a file that changes.

        A job's request is among them along with its outputs. Missing shards are not, since Snakemake sees
        those for itself. `is_forced` says whether the command line forces the job that writes a file.
        """
        missing = {str(self.layout.shard(stage, spec.name)) for stage, spec in self.plan.to_compute}
        changing = set(missing)
        for table in self.config.tables_of_cells:
            for chain in self._chains_of_shards(table):
                # From the first shard that is missing or forced, all later stages are computed.
                changing.update(dropwhile(lambda shard: not (shard in missing or is_forced(shard)), chain))

        def add_outputs(request: Request, inputs: Iterable[str]) -> None:
            files = [request.path, *request.files()]
            is_new = not Path(request.path).exists()
            if (
                is_new
                or any(map(is_forced, files))
                or not changing.isdisjoint(inputs)
                or self.is_due(request)
            ):
                changing.update(files)

        for request in self.requests.to_gather:
            add_outputs(request, self.shards_of(request.study))
        for request in self.requests.to_draw:
            add_outputs(request, self.tables_drawn(request))
        for request in self.requests.to_report:
            add_outputs(request, self.files_of_studies((".nc", ".png")))
        return changing - missing

    def forced_stages(self, is_forced: Callable[[str], bool]) -> set[str]:
        """The stages whose whole rule is forced: then so is a shard of any name."""
        used = {link.name: link for table in self.config.tables_of_cells for link in table.stage.chain}
        return {name for name, stage in used.items() if is_forced(str(self.layout.shard(stage, "any")))}

    def shards_of(self, study: str) -> list[str]:
        """The files that hold the study's cells."""
        tables = self.config.studies[study].tables_of_cells
        return sorted({str(path) for table in tables for path in self.plan.shards(table)})

    def tables_drawn(self, request: Request) -> list[str]:
        figures = self.config.studies[request.study].chosen_figures
        names = {name for figure in figures for name in figure.tables}
        return [str(request.folder / f"{name}.nc") for name in sorted(names)]

    def files_of_studies(self, suffix: str | tuple[str, ...]) -> list[str]:
        """The tables and figures whose names end so."""
        requests = (*self.requests.to_gather, *self.requests.to_draw)
        return [file for request in requests for file in request.files(suffix)]

    def _chains_of_shards(self, table: Table) -> list[list[str]]:
        """For each of the table's shards, the files of the same cells from the first stage to the last."""
        folders = [self.layout.folder(stage) for stage in table.stage.chain]
        return [[str(folder / shard.name) for folder in folders] for shard in self.plan.shards(table)]

    def reset_future_dates(self) -> None:
        """Date to the present those of our files that a job may read, if their date lies in the future.

        Snakemake fails a job whose output is older than an input, even an `ancient` one.
        """
        files = {str(self.layout.spec(name)) for name in self.plan.specs}
        for table in self.config.tables_of_cells:
            files.update(*self._chains_of_shards(table))
        for request in self.requests.by_owner.values():
            files.update([request.path, *request.files()])
        with tempfile.TemporaryFile(dir=self.layout.root) as new_file:
            now = os.fstat(new_file.fileno()).st_mtime_ns  # by the clock of the file server, if there is one
        for file in files:
            with suppress(OSError):  # a file that is still to be made, or another user's
                if os.lstat(file).st_mtime_ns > now:
                    os.utime(file, follow_symlinks=False)

    def copy_data_in(self) -> None:
        """Put the studies' data files into the store, where the jobs read them."""
        data_store.copy_in(self.layout, [table.settings for table in self.config.tables_of_cells])

    def refuse_overwriting(self, inputs: Iterable[Path]) -> None:
        """Stop if the run would replace one of its inputs, or any file that it did not write."""
        protection.refuse_overlap(inputs, protection.touched_by_a_run(self.layout, self.requests.all))
        Ownership(self.layout, self.requests.all).refuse_foreign_files()

    def keep_edited_outputs(self) -> list[str]:
        """Copy the outputs that are not as their job left them. Returns lines that say where to."""
        return Ownership(self.layout, self.requests.all).keep_copies(self._checksums)

    def refuse_newer_tables(self) -> None:
        for request in filter(self.is_due, self.requests.to_gather):
            for table in request.files(".nc"):
                netcdf.refuse_newer(Path(table))

    def announcement(self, forced: Iterable[str] = ()) -> list[str]:
        """How files were read, and the cells to reuse and to compute. `forced` stages compute anew."""
        remarks = [f"{name}: {line}" for name, study in self.config.studies.items() for line in study.remarks]
        return remarks + self.plan.summary(forced) + list(self._long_optional_stages())

    def _long_optional_stages(self) -> Iterator[str]:
        for name, study in self.config.studies.items():
            for stage in {table.stage.name: table.stage for table in study.tables_of_cells}.values():
                tables = [table for table in study.tables_of_cells if table.stage is stage]
                if stage.skipped_by and (seconds := self.plan.progress(tables).seconds) > _LONG_SECONDS:
                    yield (
                        f"{name}: the stage {stage.name} will take about {duration(seconds)} on one core. "
                        f"`{stage.skipped_by}` in the study skips it."
                    )

    def overwrite_warnings(self, request: Request) -> list[str]:
        """In words, the files that its job will replace because they are damaged, or remove."""
        manifest = Manifest.of(Path(request.path))
        changed = self._checksums.changed(manifest.wrote) if manifest else []
        lines = [f"{path} is damaged or edited; it is made again." for path in changed if path.exists()]
        for one in (request, *request.obsolete_jobs):
            if files := obsolete_outputs(one.requests_folder, one.folder, one.outputs):
                lines.append(f"removing what is not asked for any more: {', '.join(map(str, files))}")
        return lines

    def start_workers(self, cores: int) -> None:
        """Start the worker processes, which load what the jobs will need while Snakemake still plans."""
        pool = workers.pool()
        pool.size = cores + 1
        if not pool.is_empty:
            return
        gathers = [request.function for request in self.requests.to_gather if self.is_due(request)][:1]
        shards = {spec.name: stage.chain for stage, spec in self.plan.to_compute}
        chains = list(shards.values())
        models = {workers.model_of([stage.function]) for chain in chains for stage in chain}
        seconds = sum(spec.seconds(stage) for stage, spec in self.plan.to_compute)
        if len(models) == 1 and seconds < workers.START_SECONDS:
            pool.compute_in_one_worker()
            chains = [tuple(stage for chain in chains for stage in chain)]
        for chain in chains[:cores] or [()] * len(gathers):
            pool.warm_up(computes=True, functions=[*(stage.function for stage in chain), *gathers])
        if not self.is_done:
            drawn = (self.config.studies[name].chosen_figures for name in self.studies_to_draw)
            functions = {request.function for request in (*self.requests.to_draw, *self.requests.to_report)}
            pool.warm_up(computes=False, functions=functions | {one.function for own in drawn for one in own})
