"""Adopt the shards that exist, and cut the missing cells into new ones. Planning writes nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from thermolearn.core.keys import canonical
from thermolearn.pipeline import cutting
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.spec import Spec, positions
from thermolearn.pipeline.store import Shard, shards_in
from thermolearn.study.records import Stage, Table

JOB_SECONDS = 0.2  # to hand a job to a worker, and to write its file


class Progress(NamedTuple):
    """Cells, and the CPU time that those to do will take."""

    done: int
    to_do: int
    seconds: float


@dataclass(eq=False)
class _Use:
    """A shard that the plan reads: which of its cells, and which stages must first be computed for it."""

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
        self._uses: dict[tuple[str, str], _Use] = {}
        self._stored: dict[str, dict[str, Shard]] = {}
        self._damaged: set[Path] = set()
        self._parts: dict[int, dict[_Use, int]] = {}
        # Large tables first: a small one would otherwise punch holes into them.
        self._tables = sorted(tables, key=lambda t: -t.size)
        for table in self._tables:
            self._parts[id(table)] = self._cover(table)

    def shards(self, table: Table) -> list[Path]:
        return sorted(self.layout.shard(use.stage, use.spec.name) for use in self._parts[id(table)])

    @property
    def all_shards(self) -> list[Path]:
        return sorted(self.layout.shard(use.stage, use.spec.name) for use in self._uses.values())

    @property
    def specs(self) -> dict[str, Spec]:
        """The cells of each shard, by the shard's name."""
        return {use.spec.name: use.spec for use in self._uses.values()}

    @property
    def to_compute(self) -> list[tuple[Stage, Spec]]:
        """One entry a job. A stage comes after those that it reads."""
        return [(stage, use.spec) for use in self._uses.values() for stage in use.missing]

    def progress(self, tables: Iterable[Table] | None = None) -> Progress:
        """Of these tables; or of all, where a cell that several share counts once."""
        if tables is None:
            shares = [(use, int(use.cells.sum())) for use in self._uses.values()]
        else:
            shares = [share for table in tables for share in self._parts[id(table)].items()]
        return Progress(
            done=sum(cells for use, cells in shares if not use.missing),
            to_do=sum(cells for use, cells in shares if use.missing),
            seconds=sum(use.seconds * cells / use.spec.size for use, cells in shares),
        )

    def counts(self, forced: Iterable[str] = ()) -> dict[str, tuple[int, int]]:
        """For each stage, the cells reused and the cells to compute. `forced` stages compute anew."""
        counts: dict[str, tuple[int, int]] = {}
        forced = set(forced)
        for use in self._uses.values():
            for link in use.stage.chain:
                reused, computed = counts.get(link.name, (0, 0))
                if link in use.missing or any(earlier.name in forced for earlier in link.chain):
                    counts[link.name] = reused, computed + use.spec.size
                else:
                    counts[link.name] = reused + int(use.cells.sum()), computed
        return dict(sorted(counts.items()))

    def summary(self, forced: Iterable[str] = ()) -> list[str]:
        """The counts in words, after the damaged files that the plan works around."""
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
        yield from [use.spec for use in self._uses.values() if use.stage is stage]

    def _use(self, stage: Stage, spec: Spec) -> _Use | None:
        """The shard's entry in the plan, or None if a damaged file stands in its way."""
        if (stage.name, spec.name) not in self._uses:
            missing: list[Stage] = []
            for link in reversed(stage.chain):
                if (shard := self._in_store(link).get(spec.name)) is None:
                    missing.insert(0, link)
                elif shard.intact:
                    break
                else:
                    self._damaged.add(shard.path)
                    return None
            self._uses[stage.name, spec.name] = _Use(stage, spec, tuple(missing))
        return self._uses[stage.name, spec.name]

    def _cover(self, table: Table) -> dict[_Use, int]:
        stage, settings = table.stage, canonical(table.settings)
        places = {p.name: positions(axis.values) for p, axis in table.grid.items()}
        wanted = np.ones([len(place) for place in places.values()], bool)
        parts: dict[_Use, int] = {}

        def take(spec: Spec) -> bool:
            shared = spec.overlap(stage.defaults, places) if spec.settings_text == settings else None
            if shared is None:
                return False
            here, there = (np.ix_(*side) for side in zip(*shared.values(), strict=True))
            if not wanted[there].any() or (use := self._use(stage, spec)) is None:
                return False
            parts[use] = int(wanted[there].sum())
            use.cells[here] |= wanted[there]
            wanted[there] = False
            return True

        for spec in self._candidates(stage):
            take(spec)
        for spec in self._cut(table, {name: list(place) for name, place in places.items()}, wanted):
            while not take(spec):
                spec = replace(spec, copy=spec.copy + 1)
        return parts

    @staticmethod
    def _cut(table: Table, values: dict[str, list[object]], wanted: np.ndarray) -> list[Spec]:
        stage, blocks = table.stage, []
        for rows in cutting.rectangles(wanted):
            axes = {name: [values[name][i] for i in own] for name, own in zip(values, rows, strict=True)}
            blocks.append(Spec.of(stage, axes, table.settings))
        seconds = cutting.shard_seconds(stage, sum(cutting.chain_seconds(stage, block) for block in blocks))
        length = table.length * table.width
        return [spec for block in blocks for spec in cutting.split(stage, block, seconds, length)]
