"""What a config still asks of its results folder. Working that out needs no Snakemake."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from thermolearn.pipeline import netcdf, protection, workers
from thermolearn.pipeline.config import Config
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.planner import Plan
from thermolearn.pipeline.receipts import Checksums, Receipt, unwanted
from thermolearn.pipeline.requests import Request, Requests


class Work:
    """Lock the folder before asking for the plan or what is due, if the answer is to be acted on."""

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
        """It is, unless a receipt shows that the job's inputs and outputs are as it left them."""
        receipt = Receipt.of(Path(request.path))
        return not receipt or bool(self._checksums.changed({**receipt.read, **receipt.wrote}))

    @cached_property
    def studies_to_draw(self) -> set[str]:
        """Those whose figures are due, or will be once their tables are gathered."""
        due = {one.study for one in (*self.requests.to_gather, *self.requests.to_draw) if self.is_due(one)}
        return due & {request.study for request in self.requests.to_draw}

    @property
    def is_done(self) -> bool:
        requests = self.requests.by_owner.values()
        fulfilled = (Path(request.path).exists() and not self.is_due(request) for request in requests)
        return not self.plan.to_compute and all(fulfilled)

    def protect(self, inputs: Iterable[Path]) -> None:
        protection.refuse_overlap(inputs, protection.touched_by_a_run(self.layout, self.requests.all))

    def refuse_newer_tables(self) -> None:
        for request in filter(self.is_due, self.requests.to_gather):
            for table in request.files(".nc"):
                netcdf.refuse_newer(Path(table))

    def announcement(self, forced: Iterable[str] = ()) -> list[str]:
        """How files were read, and the cells to reuse and to compute. `forced` stages compute anew."""
        remarks = [f"{name}: {line}" for name, study in self.config.studies.items() for line in study.remarks]
        return remarks + self.plan.summary(forced)

    def losses(self, request: Request) -> list[str]:
        """In words, the files that its job will replace because they are damaged, or remove."""
        receipt = Receipt.of(Path(request.path))
        changed = self._checksums.changed(receipt.wrote) if receipt else []
        lines = [f"{path} is damaged or edited; it is made again." for path in changed if path.exists()]
        for one in (request, *request.idle):
            if files := unwanted(one.requests_folder, one.folder, one.outputs):
                lines.append(f"removing what is not asked for any more: {', '.join(map(str, files))}")
        return lines

    def start_workers(self, cores: int) -> None:
        """They load what the jobs will need while Snakemake still plans."""
        pool = workers.pool()
        pool.size = max(cores, 2)
        if not pool.is_empty:
            return
        gathers = [request.function for request in self.requests.to_gather if self.is_due(request)][:1]
        shards = {spec.name: stage.chain for stage, spec in self.plan.to_compute}
        for chain in list(shards.values())[:cores] or [()] * len(gathers):
            pool.warm_up(computes=True, functions=[*(stage.function for stage in chain), *gathers])
        if not self.is_done:
            drawn = (self.config.studies[name].chosen_figures for name in self.studies_to_draw)
            functions = {request.function for request in (*self.requests.to_draw, *self.requests.to_report)}
            pool.warm_up(computes=False, functions=functions | {one.function for own in drawn for one in own})
