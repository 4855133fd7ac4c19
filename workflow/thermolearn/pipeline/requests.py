"""Everything that a local job needs to know, frozen as JSON when the run starts.

The file's name is a digest of its content, code fingerprints included. It therefore also serves as the
stamp that makes Snakemake redo the job when the study or the code changes, with or without `.snakemake/`.
"""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from thermolearn import __version__
from thermolearn.model.keys import canonical, digest
from thermolearn.pipeline.captions import parameters
from thermolearn.pipeline.config import Config, Order
from thermolearn.pipeline.layout import REPORT_TEMPLATE, Layout
from thermolearn.pipeline.records import Derived, Table, code_of

MAX_CSV_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Request:
    """`function(content, folder, inputs)` writes `outputs`, which are relative to the folder.

    `idle` names requests without outputs. They get no job, so this one removes what they wrote before.
    """

    layout: Layout
    study: str
    function: str
    content: Mapping[str, Any]
    outputs: tuple[str, ...]
    idle: tuple["Request", ...] = ()

    @cached_property
    def text(self) -> str:
        code = [__version__, code_of(self.function)]
        job = {"function": self.function, "study": self.study, "outputs": self.outputs, "code": code}
        return canonical(
            job | {"content": self.content, "idle": [[one.study, one.owner] for one in self.idle]}
        )

    @property
    def owner(self) -> str:
        return digest([self.study, self.function])

    @property
    def path(self) -> str:
        return str(self.layout.request(self.owner, digest(self.text)))

    @property
    def folder(self) -> Path:
        return self.layout.root / self.study

    def files(self, suffix: str | tuple[str, ...] = "") -> list[str]:
        return [str(self.folder / name) for name in self.outputs if name.endswith(suffix)]


def _table(table: Table | Derived) -> dict[str, Any]:
    if isinstance(table, Derived):
        return asdict(table) | {"code": code_of(table.function)}
    return {
        "name": table.name,
        "stage": table.stage.name,
        "fingerprint": table.stage.fingerprint,
        "settings": table.settings,
        "finish": table.finish,
        "code": code_of(*table.finish),
        "axes": [
            {
                "parameter": {"name": p.name, "default": p.default, **p.attrs},
                "values": axis.values,
                "coords": list(axis.coords.items()),
                "scalar": axis.scalar,
            }
            for p, axis in table.grid.items()
        ],
    }


def _with_csv(order: Order) -> set[str]:
    """Every table is also written as CSV, but for very long ones over time."""
    csv: set[str] = set()
    for table in order.tables:
        if isinstance(table, Derived):
            short = csv.issuperset(table.tables)
        else:
            cells = math.prod(len(axis.values) for axis in table.grid.values())
            short = table.length == 1 or "t" not in table.settings or cells * table.length <= MAX_CSV_ROWS
        if short:
            csv.add(table.name)
    return csv


def gather_request(layout: Layout, name: str, order: Order) -> Request:
    csv = _with_csv(order)
    tables = [_table(table) | {"csv": table.name in csv} for table in order.tables]
    outputs = [f"{table.name}.nc" for table in order.tables] + [f"{table}.csv" for table in sorted(csv)]
    return Request(layout, name, "thermolearn.pipeline.gather:run", {"tables": tables}, tuple(outputs))


def figure_request(layout: Layout, name: str, order: Order) -> Request:
    figures = [asdict(figure) | {"caption": "", "code": code_of(figure.function)} for figure in order.figures]
    outputs = tuple(f"figures/{one.name}.{suffix}" for one in order.figures for suffix in ("png", "pdf"))
    return Request(layout, name, "thermolearn.pipeline.draw:run", {"figures": figures}, outputs)


def _reported(name: str, order: Order) -> dict[str, Any]:
    study, csv = order.study, _with_csv(order)
    figures = [
        {
            "name": figure.name,
            "caption": figure.caption,
            "reproduces": study.reproduces.get(figure.name, ""),
            "numbers": [f"{table}.{'csv' if table in csv else 'nc'}" for table in figure.tables],
            "map": figure.name == "efficiency_map"
            and {key: figure.options[key] for key in ("x", "series", "select")},
        }
        for figure in order.figures
    ]
    words = {
        "name": name,
        "kind": study.kind,
        "description": study.description,
        "parameters": parameters(study),
    }
    return words | {"figures": figures, "tables": [table.name for table in order.tables]}


def report_request(layout: Layout, config: Config, idle: tuple[Request, ...] = ()) -> Request:
    studies = [_reported(name, order) for name, order in config.studies.items()]
    content = {
        "studies": studies,
        "seed": config.seed,
        "template": digest(REPORT_TEMPLATE.read_text("utf-8")),
    }
    return Request(
        layout, "", "thermolearn.pipeline.reporting:run", content, ("report.html", "claims.csv"), idle
    )
