"""A request is all that a gather, figure or report job needs to know, stored as JSON when the run starts.

The file's name is a digest of its content, code fingerprints included. It therefore also serves as the
stamp that makes Snakemake redo the job when the study or the code changes, with or without `.snakemake/`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from thermolearn import __version__
from thermolearn.core.keys import canonical, digest
from thermolearn.pipeline.config.config import Config, rule_of
from thermolearn.pipeline.config.config_file import as_json
from thermolearn.pipeline.config.registry import models_by_kind, modules_named
from thermolearn.pipeline.layout import MANUAL, PREVIEWS, REPORT_FILES, REPORT_TEMPLATES, Layout
from thermolearn.pipeline.store import catalogue
from thermolearn.pipeline.store.manifests import DRAW, GATHER, REPORT
from thermolearn.study.records import Derived, Figure, Table, code_of
from thermolearn.study.study import Study

MAX_CSV_ROWS = 200_000  # a table over time with more rows is too large to be of use as text


@dataclass(frozen=True, eq=False)
class Request:
    """`function(content, folder, inputs)` writes `outputs`, which are relative to the folder.

    `obsolete_jobs` are requests without outputs. They get no job, so this one removes their earlier files.
    `unhashed` joins the content, but not the file's name: a change in it alone is no reason to redo the job.
    """

    layout: Layout
    study: str
    function: str
    content: Mapping[str, Any]
    outputs: tuple[str, ...]
    obsolete_jobs: tuple["Request", ...] = ()
    unhashed: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return self._as_json({**self.content, **self.unhashed})

    def _as_json(self, content: Mapping[str, Any]) -> str:
        code = [__version__, code_of(self.function)]
        job = {"function": self.function, "study": self.study, "outputs": self.outputs, "code": code}
        return canonical(
            job
            | {"content": content, "obsolete_jobs": [[one.study, one.owner] for one in self.obsolete_jobs]}
        )

    @cached_property
    def owner(self) -> str:
        """The job's identity, which stays the same when its content changes."""
        return self.requests_folder.name

    @cached_property
    def path(self) -> str:
        return str(self.layout.request(self.owner, digest(self._as_json(self.content))))

    @property
    def requests_folder(self) -> Path:
        """The folder with the job's last request and its manifest."""
        return self.layout.requests_of(self.study, self.function)

    @property
    def rule(self) -> str:
        """The name of the job's rule."""
        verb = {GATHER: "gather", DRAW: "figures"}.get(self.function)
        return rule_of(verb, self.study) if verb else "claims_and_report"

    @property
    def log(self) -> Path:
        return self.layout.log(self.rule)

    @property
    def folder(self) -> Path:
        return self.layout.root / self.study

    def files(self, suffix: str | tuple[str, ...] = "") -> list[str]:
        return [str(self.folder / name) for name in self.outputs if name.endswith(suffix)]


def _table_as_json(table: Table | Derived) -> dict[str, Any]:
    if isinstance(table, Derived):
        return asdict(table) | {"code": code_of(table.function), "made_by": catalogue.made_by(table)}
    return {
        "name": table.name,
        "stage": table.stage.name,
        "fingerprint": table.stage.fingerprint,
        "settings": table.settings,
        "finish": table.finish,
        "joins": table.joins,
        "made_by": catalogue.made_by(table),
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


def _csv_tables(study: Study) -> set[str]:
    """The tables that are also written as CSV: all except very long ones over time."""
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
        f"{name}.csv" for name in sorted(_csv_tables(study))
    )


def gather_request(layout: Layout, name: str, study: Study, keys: Any = None) -> Request:
    """`keys` are the study's as the config gives them. Each table records them, and the request's digest."""
    csv = _csv_tables(study)
    tables = [_table_as_json(table) | {"csv": table.name in csv} for table in study.tables]
    config = as_json({"seed": study.seed, "studies": {name: keys}} if keys else {})
    content = {"tables": tables, "digest": digest(tables)}
    return Request(layout, name, GATHER, content, _table_files(study), unhashed={"config": config})


def picture(study: Study, figure: Figure) -> str:
    """The PNG file that reports show. It is hidden if the style asks for none."""
    return f"{'figures' if 'png' in study.figure_style.formats else PREVIEWS}/{figure.name}.png"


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
    content = {"figures": figures, "style": asdict(style), "code": code_of(DRAW)}
    return Request(layout, name, DRAW, content, outputs)


def _study_files(study: Study) -> list[str]:
    """All that a study's folder holds for a reader, and the pictures that the report shows."""
    figures = [
        f"figures/{one.name}.{suffix}"
        for one in study.chosen_figures
        for suffix in study.figure_style.formats
    ]
    return sorted({*_table_files(study), *figures, *(picture(study, one) for one in study.chosen_figures)})


def _gather_requests(layout: Layout, config: Config) -> list[Request]:
    written = config.written.get("studies", {})
    return [gather_request(layout, name, study, written.get(name)) for name, study in config.studies.items()]


def report_request(
    layout: Layout, config: Config, obsolete_jobs: tuple[Request, ...] = (), gathers: Sequence[Request] = ()
) -> Request:
    """The report covers the config's studies, and then the others in the folder.

    `gathers` are the requests for the config's tables, if they are at hand.
    """
    digests = {one.study: one.content["digest"] for one in gathers or _gather_requests(layout, config)}
    latest = [
        catalogue.entry_of(name, study) | {"files": _study_files(study), "request": digests[name]}
        for name, study in config.studies.items()
    ]
    content = {
        "latest": latest,
        "earlier": catalogue.earlier_entries(config),
        "seed": config.seed,
        "claims": modules_named("claims"),
        "glossaries": modules_named("glossary"),
        "models": models_by_kind(),
        "manual": digest([path.read_text("utf-8") for path in sorted(MANUAL.glob("*.md"))]),
        "code": code_of(*modules_named("claims"), *modules_named("glossary")),
        "templates": digest([path.read_text("utf-8") for path in sorted(REPORT_TEMPLATES.iterdir())]),
    }
    written = {"written": as_json(config.written)}
    return Request(layout, "", REPORT, content, REPORT_FILES, obsolete_jobs, written)


@dataclass(frozen=True)
class Requests:
    """A config's requests. A study without tables or figures has no job for them."""

    to_gather: list[Request]
    to_draw: list[Request]
    to_report: list[Request]
    obsolete_jobs: tuple[Request, ...]

    @classmethod
    def of(cls, layout: Layout, config: Config) -> "Requests":
        gathers = _gather_requests(layout, config)
        drawings = [figure_request(layout, name, study) for name, study in config.studies.items()]
        obsolete_jobs = tuple(request for request in (*gathers, *drawings) if not request.outputs)
        return cls(
            [request for request in gathers if request.outputs],
            [request for request in drawings if request.outputs],
            [report_request(layout, config, obsolete_jobs, gathers)] if config.studies else [],
            obsolete_jobs,
        )

    @cached_property
    def by_owner(self) -> dict[str, Request]:
        """The requests that have a job."""
        return {request.owner: request for request in (*self.to_gather, *self.to_draw, *self.to_report)}

    @property
    def all(self) -> list[Request]:
        return [*self.by_owner.values(), *self.obsolete_jobs]
