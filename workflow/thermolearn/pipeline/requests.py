"""Everything that a local job needs to know, frozen as JSON when the run starts.

The file's name is a digest of its content, code fingerprints included. It therefore also serves as the
stamp that makes Snakemake redo the job when the study or the code changes, with or without `.snakemake/`.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from thermolearn import __version__
from thermolearn.core.keys import canonical, digest
from thermolearn.pipeline import catalogue
from thermolearn.pipeline.config import Config
from thermolearn.pipeline.config_file import as_json
from thermolearn.pipeline.layout import REPORT_FILES, REPORT_TEMPLATES, Layout
from thermolearn.pipeline.registry import modules_named
from thermolearn.study.records import Derived, Figure, Table, code_of
from thermolearn.study.study import Study

MAX_CSV_ROWS = 200_000
_DRAW = "thermolearn.pipeline.draw:run"


@dataclass(frozen=True, eq=False)
class Request:
    """`function(content, folder, inputs)` writes `outputs`, which are relative to the folder.

    `idle` names requests without outputs. They get no job, so this one removes what they wrote before.
    `aside` joins the content, but not the file's name: a change in it alone is no reason to redo the job.
    """

    layout: Layout
    study: str
    function: str
    content: Mapping[str, Any]
    outputs: tuple[str, ...]
    idle: tuple["Request", ...] = ()
    aside: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return self._with({**self.content, **self.aside})

    def _with(self, content: Mapping[str, Any]) -> str:
        code = [__version__, code_of(self.function)]
        job = {"function": self.function, "study": self.study, "outputs": self.outputs, "code": code}
        return canonical(job | {"content": content, "idle": [[one.study, one.owner] for one in self.idle]})

    @cached_property
    def owner(self) -> str:
        return digest([self.study, self.function])

    @cached_property
    def path(self) -> str:
        return str(self.layout.request(self.owner, digest(self._with(self.content))))

    @property
    def requests_folder(self) -> Path:
        """It holds the job's last request, and the receipt for it."""
        return self.layout.request(self.owner, "any").parent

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
        "joins": table.joins,
        "code": code_of(*table.finish),
        "axes": [
            {
                "parameter": {"name": p.name, "default": p.default, **p.attrs},
                "values": axis.values,
                "coords": list(axis.coords.items()),
                "scalar": axis.scalar,
                "attrs": axis.attrs,
                "own": axis.own,
            }
            for p, axis in table.grid.items()
        ],
    }


def _with_csv(study: Study) -> set[str]:
    """Every table is also written as CSV, but for very long ones over time."""
    csv: set[str] = set()
    for table in study.tables:
        if isinstance(table, Derived):
            short = csv.issuperset(table.tables)
        else:
            short = (
                table.length == 1 or "t" not in table.settings or table.size * table.length <= MAX_CSV_ROWS
            )
        if short:
            csv.add(table.name)
    return csv


def _table_files(study: Study) -> tuple[str, ...]:
    return *(f"{table.name}.nc" for table in study.tables), *(
        f"{name}.csv" for name in sorted(_with_csv(study))
    )


def gather_request(layout: Layout, name: str, study: Study) -> Request:
    csv = _with_csv(study)
    tables = [_table(table) | {"csv": table.name in csv} for table in study.tables]
    return Request(layout, name, "thermolearn.pipeline.gather:run", {"tables": tables}, _table_files(study))


def picture(study: Study, figure: Figure) -> str:
    """The PNG file that reports show. It is hidden if the style asks for none."""
    return f"{'figures' if 'png' in study.figure_style.formats else '.previews'}/{figure.name}.png"


def figure_request(layout: Layout, name: str, study: Study) -> Request:
    style = study.figure_style
    figures: list[dict[str, Any]] = []
    for figure in study.chosen_figures:
        files = {suffix: f"figures/{figure.name}.{suffix}" for suffix in style.formats}
        job = {
            "caption": "",
            "title": "",
            "code": code_of(figure.function),
            "files": files | {"png": picture(study, figure)},
        }
        figures.append(asdict(figure) | job)
    outputs = tuple(file for figure in figures for file in figure["files"].values())
    content = {"figures": figures, "style": asdict(style), "code": code_of(_DRAW)}
    return Request(layout, name, _DRAW, content, outputs)


def _files(study: Study) -> list[str]:
    """All that a study's folder holds for a reader, and the pictures that the report shows."""
    figures = [
        f"figures/{one.name}.{suffix}"
        for one in study.chosen_figures
        for suffix in study.figure_style.formats
    ]
    return sorted({*_table_files(study), *figures, *(picture(study, one) for one in study.chosen_figures)})


def report_request(layout: Layout, config: Config, idle: tuple[Request, ...] = ()) -> Request:
    """It covers the config's studies, and then the others in the folder."""
    latest = [
        catalogue.entry_of(name, study) | {"files": _files(study)} for name, study in config.studies.items()
    ]
    content = {
        "latest": latest,
        "earlier": catalogue.earlier_entries(config),
        "seed": config.seed,
        "claims": modules_named("claims"),
        "glossaries": modules_named("glossary"),
        "code": code_of(*modules_named("claims"), *modules_named("glossary")),
        "templates": digest([path.read_text("utf-8") for path in sorted(REPORT_TEMPLATES.iterdir())]),
    }
    written = {"written": as_json(config.written)}
    return Request(layout, "", "thermolearn.pipeline.reporting:run", content, REPORT_FILES, idle, written)


@dataclass(frozen=True)
class Requests:
    """A config's requests. A study without tables or figures has no job for them, and a node has none."""

    to_gather: list[Request]
    to_draw: list[Request]
    to_report: list[Request]
    idle: tuple[Request, ...]

    @classmethod
    def of(cls, layout: Layout, config: Config) -> "Requests":
        gathers = [gather_request(layout, name, study) for name, study in config.studies.items()]
        drawings = [figure_request(layout, name, study) for name, study in config.studies.items()]
        idle = tuple(request for request in (*gathers, *drawings) if not request.outputs)
        return cls(
            [request for request in gathers if request.outputs],
            [request for request in drawings if request.outputs],
            [report_request(layout, config, idle)] if config.studies else [],
            idle,
        )

    @cached_property
    def by_owner(self) -> dict[str, Request]:
        """Those that have a job."""
        return {request.owner: request for request in (*self.to_gather, *self.to_draw, *self.to_report)}

    @property
    def all(self) -> list[Request]:
        return [*self.by_owner.values(), *self.idle]
