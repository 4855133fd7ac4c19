"""Plan a run: find the stored shards that hold a table's cells, and cut the missing cells into new shards.

A table's cells form a grid, and a shard holds a rectangle of cells. The planner keeps a mask of the cells
still wanted, clears those of each usable shard in turn, and hands the rest to `cutting`. It writes nothing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from thermolearn.core.keys import canonical
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store import cutting
from thermolearn.pipeline.store.shards import Shard, shards_in
from thermolearn.pipeline.store.spec import Spec, positions
from thermolearn.study.records import Stage, Table

JOB_SECONDS = 0.2  # to hand a job to a worker, and to write its file


class Progress(NamedTuple):
    """The numbers of cells done and to do, and the CPU time that the latter will take."""

    done: int
    to_do: int
    seconds: float


@dataclass(eq=False)
class _PlannedShard:
    """A shard that the plan reads. `cells` marks those that are read, and `missing` are the stages to run."""

    stage: Stage
    spec: Spec
    missing: tuple[Stage, ...]
    cells: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        axes = self.spec.full_axes(self.stage.defaults)
        self.cells = np.zeros([len(axes[p.name]) for p in self.stage.parameters], bool)

    @property
    def seconds(self) -> float:
        return sum(JOB_SECONDS + self.spec.seconds(link) for link in self.missing)


class Plan:
    """For each table, the shards that hold its cells, each with the number of cells taken from it."""

    def __init__(self, layout: Layout, tables: Iterable[Table]) -> None:
        self.layout = layout
        self._planned: dict[tuple[str, str], _PlannedShard] = {}
        self._stored: dict[str, dict[str, Shard]] = {}
        self._damaged: set[Path] = set()
        self._shards_of_table: dict[int, dict[_PlannedShard, int]] = {}
        # Large tables come first. The shards of a small one would split their grids into many rectangles.
        self._tables = sorted(tables, key=lambda t: -t.size)
        for table in self._tables:
            self._shards_of_table[id(table)] = self._cover(table)

    def shards(self, table: Table) -> list[Path]:
        return sorted(
            self.layout.shard(planned.stage, planned.spec.name)
            for planned in self._shards_of_table[id(table)]
        )

    @property
    def all_shards(self) -> list[Path]:
        return sorted(
            self.layout.shard(planned.stage, planned.spec.name) for planned in self._planned.values()
        )

    @property
    def specs(self) -> dict[str, Spec]:
        """The cells of each shard, by the shard's name."""
        return {planned.spec.name: planned.spec for planned in self._planned.values()}

    @property
    def to_compute(self) -> list[tuple[Stage, Spec]]:
        """One entry for each job. A stage comes after those that it reads."""
        return [(stage, planned.spec) for planned in self._planned.values() for stage in planned.missing]

    def progress(self, tables: Iterable[Table] | None = None) -> Progress:
        """The progress of these tables; or of all, where a cell that several share counts once."""
        if tables is None:
            counted = [(planned, int(planned.cells.sum())) for planned in self._planned.values()]
        else:
            counted = [one for table in tables for one in self._shards_of_table[id(table)].items()]
        return Progress(
            done=sum(cells for planned, cells in counted if not planned.missing),
            to_do=sum(cells for planned, cells in counted if planned.missing),
            seconds=sum(planned.seconds * cells / planned.spec.size for planned, cells in counted),
        )

    def counts(self, forced: Iterable[str] = ()) -> dict[str, tuple[int, int]]:
        """For each stage, the cells reused and the cells to compute. `forced` stages compute anew."""
        counts: dict[str, tuple[int, int]] = {}
        forced = set(forced)
        for planned in self._planned.values():
            for link in planned.stage.chain:
                reused, computed = counts.get(link.name, (0, 0))
                if link in planned.missing or any(earlier.name in forced for earlier in link.chain):
                    counts[link.name] = reused, computed + planned.spec.size
                else:
                    counts[link.name] = reused + int(planned.cells.sum()), computed
        return dict(sorted(counts.items()))

    def summary(self, forced: Iterable[str] = ()) -> list[str]:
        """Lines that name the damaged shards, and then give the `counts`."""
        counts = self.counts(forced)
        counts["all stages"] = sum(old for old, _ in counts.values()), sum(new for _, new in counts.values())
        lines = [f"{path} is damaged; its cells are computed again." for path in sorted(self._damaged)]
        return lines + [
            f"{name}: {old} cells reused, {new} to compute" for name, (old, new) in counts.items()
        ]

    def _in_store(self, stage: Stage) -> dict[str, Shard]:
        if stage.name not in self._stored:
            self._stored[stage.name] = shards_in(self.layout.folder(stage))
        return self._stored[stage.name]

    def _candidates(self, stage: Stage) -> Iterator[Spec]:
        """Finished shards first, then those with only earlier stages done, then those already planned."""
        for link in reversed(stage.chain):
            yield from (shard.spec for shard in self._in_store(link).values() if shard.spec)
        yield from [planned.spec for planned in self._planned.values() if planned.stage is stage]

    def _plan_shard(self, stage: Stage, spec: Spec) -> _PlannedShard | None:
        """The shard's entry in the plan, or None if a file that it needs is damaged."""
        if (stage.name, spec.name) not in self._planned:
            missing: list[Stage] = []
            for link in reversed(stage.chain):
                if (shard := self._in_store(link).get(spec.name)) is None:
                    missing.insert(0, link)
                elif shard.intact:
                    break
                else:
                    self._damaged.add(shard.path)
                    return None
            self._planned[stage.name, spec.name] = _PlannedShard(stage, spec, tuple(missing))
        return self._planned[stage.name, spec.name]

    def _cover(self, table: Table) -> dict[_PlannedShard, int]:
        """Choose shards that hold each of the table's cells once. Returns the number taken from each."""
        stage, settings = table.stage, canonical(table.settings)
        places = {p.name: positions(axis.values) for p, axis in table.grid.items()}
        wanted = np.ones([len(place) for place in places.values()], bool)
        cell_counts: dict[_PlannedShard, int] = {}

        def take_cells(spec: Spec) -> bool:
            """Take the wanted cells that this shard holds. Returns whether there were any."""
            shared = spec.overlap(stage.defaults, places) if spec.settings_text == settings else None
            if shared is None:
                return False
            in_shard, in_table = (np.ix_(*side) for side in zip(*shared.values(), strict=True))
            if not wanted[in_table].any() or (planned := self._plan_shard(stage, spec)) is None:
                return False
            cell_counts[planned] = int(wanted[in_table].sum())
            planned.cells[in_shard] |= wanted[in_table]
            wanted[in_table] = False
            return True

        for spec in self._candidates(stage):
            take_cells(spec)
        for spec in self._cut(table, {name: list(place) for name, place in places.items()}, wanted):
            while not take_cells(spec):  # a damaged file has this name
                spec = replace(spec, copy=spec.copy + 1)
        return cell_counts

    @staticmethod
    def _cut(table: Table, values: dict[str, list[object]], wanted: np.ndarray) -> list[Spec]:
        """New shards for the cells that are still wanted."""
        stage, blocks = table.stage, []
        for rows in cutting.rectangles(wanted):
            axes = {name: [values[name][i] for i in own] for name, own in zip(values, rows, strict=True)}
            blocks.append(Spec.of(stage, axes, table.settings))
        seconds = cutting.shard_seconds(stage, sum(cutting.chain_seconds(stage, block) for block in blocks))
        length = table.length * table.width
        return [spec for block in blocks for spec in cutting.split(stage, block, seconds, length)]
