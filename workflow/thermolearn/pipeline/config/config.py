"""The checked config: the defaults, a user's files over them, and command-line overrides over both."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field, ValidationError

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.keys import SEED, digest
from thermolearn.models import DEFAULT_KIND
from thermolearn.pipeline.config import config_file
from thermolearn.pipeline.config.registry import kinds
from thermolearn.pipeline.layout import RESERVED_NAMES, workflow_folder
from thermolearn.plotting.style import Style
from thermolearn.study.fields import Checked, check_name, one
from thermolearn.study.records import Table
from thermolearn.study.study import Section, Study
from thermolearn.study.view import StyleKeys

MAX_STUDIES = 200  # each has rules of its own, and Snakemake starts more slowly with each
_MAX_ERRORS_SHOWN = 5
S = TypeVar("S", bound=Section)


def _check_pathvars(what: str, path: str) -> None:
    """Snakemake reads <word> in a path as one of its path variables."""
    if found := re.search(r"<[a-z][a-z0-9_]*>", path):
        raise InputError(f"{what} {shown(path)} has {found[0]}, which Snakemake would replace. Rename it.")


def check_results(given: Any) -> str:
    if isinstance(given, bool) or not isinstance(given, str | int | float | Path) or not str(given).strip():
        raise InputError(f"results = {shown(given)} is not a folder. Name one, such as 'results'.")
    if "{" in str(given) or "}" in str(given) or not str(given).isprintable():
        raise InputError(f"results = {shown(given)} has a brace or a control character. Choose another path.")
    _check_pathvars("results =", str(given))
    try:
        folder = Path(str(given)).expanduser()
    except RuntimeError:
        raise InputError(f"results = {shown(given)} names no home folder. Write the full path.") from None
    if "\\" in str(folder.absolute()):
        where = "has a backslash" if "\\" in str(folder) else "lies in a working directory with a backslash"
        raise InputError(
            f"results = {shown(given)} {where}, which netCDF reads as a slash. Choose another path."
        )
    # Snakemake backs the report up under .snakemake/backups/<its path>, which ../.. would lead out of.
    return str(folder.resolve() if folder.parts.count("..") > 1 else folder)


class Top(Section):
    """The keys at the top of a config."""

    results: Annotated[str, Checked(check_results, "a path", {"type": "string"})] = Field(
        "results", description="The output folder, relative to where the run starts."
    )
    seed: Annotated[int, one(SEED)] = Field(1, description="The seed of every random number.")
    style: StyleKeys | None = Field(None, description="The look of all figures. A change computes nothing.")
    studies: dict[str, Any] = Field(description="The studies by name. Each gets a folder of that name.")


@dataclass(frozen=True)
class Config:
    """A checked config. `files` are those that it came from, and `written` is their merged content."""

    results: str
    seed: int
    studies: Mapping[str, Study]
    files: tuple[Path, ...] = ()
    written: Mapping[str, Any] = field(default_factory=dict)

    @property
    def input_files(self) -> list[Path]:
        """The config's own files, and those that its studies read."""
        return [*self.files, *(file for study in self.studies.values() for file in study.input_files)]

    def only(self, names: Collection[str]) -> "Config":
        """The same config with these studies alone."""
        for name in names or [""]:
            if name not in self.studies:
                raise InputError(f"the config has no study {shown(name)}. {suggestion(name, self.studies)}")
        return replace(self, studies={name: study for name, study in self.studies.items() if name in names})

    @property
    def tables_of_cells(self) -> list[Table]:
        return [table for study in self.studies.values() for table in study.tables_of_cells]


def target_of(study: str) -> str:
    """The Snakemake target that builds this study alone."""
    return f"study_{study}"


def rule_of(verb: str, study: str) -> str:
    """The name of a study's rule, such as gather_fig6."""
    plain = re.fullmatch(r"\w+", study, re.ASCII)
    return f"{verb}_{study if plain else digest(study, 8)}"


def merged(files: Sequence[Path], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The config as written. Files that have `studies` replace the default studies."""
    written: dict[str, Any] = {}
    for file in files:
        written = config_file.overlay(written, config_file.read(file))
    if "studies" not in written:
        written = config_file.overlay(config_file.read(workflow_folder() / "config/config.yaml"), written)
    return config_file.overlay(written, overrides)


def load(files: Sequence[Path] = (), overrides: Mapping[str, Any] | None = None) -> Config:
    checked = check(merged(files, overrides or {}), [file.parent for file in files])
    return replace(checked, files=tuple(files))


def check(written: Mapping[str, Any], folders: Sequence[Path] = ()) -> Config:
    """Check a config as written. A study's files are looked for in `folders`, then in the working one."""
    top = _validated(Top, written, "config", {})
    if not 0 < len(top.studies) <= MAX_STUDIES:
        raise InputError(f"config: studies has {len(top.studies)} entries. Give 1 to {MAX_STUDIES}.")
    style = Style().updated(top.style.given if top.style else {})
    context = {"folders": [*reversed(folders), Path.cwd()], "seed": top.seed, "style": style}
    taken = {name.casefold(): f"the pipeline's own {name!r}" for name in RESERVED_NAMES}
    studies = {}
    for name, keys in top.studies.items():
        if other := taken.get(check_name("the study's name", name).casefold()):
            raise InputError(f"the study's name {name!r} collides with {other}. Rename it.")
        _check_pathvars("the study's name", name)
        taken[name.casefold()] = f"the study {name!r}"
        studies[name] = _study(f"studies.{name}", keys, context)
    return Config(top.results, top.seed, studies, written=written)


def _study(place: str, keys: Any, context: Mapping[str, Any]) -> Study:
    if not isinstance(keys, Mapping):
        raise InputError(f"{place} = {shown(keys)} has no keys. Indent them under it, such as 'k: 1'.")
    known, kind = kinds(), str(keys.get("kind", DEFAULT_KIND)).lower()
    if kind not in known:
        raise InputError(f"{place}: kind = {shown(keys['kind'])} is unknown. {suggestion(kind, known)}")
    study = _validated(known[kind], {**keys, "kind": kind}, place, context)
    try:
        study.check_outputs()
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return study


def _validated(model: type[S], keys: Any, place: str, context: Mapping[str, Any]) -> S:
    try:
        return model.model_validate(keys, context=context)
    except ValidationError as failure:
        errors = failure.errors()[:_MAX_ERRORS_SHOWN]
        raise InputError("\n".join(_message(place, error) for error in errors)) from None


def _message(place: str, error: Mapping[str, Any]) -> str:
    """One of Pydantic's errors, with its place in the config and a remedy."""
    where = ".".join([place, *map(str, error["loc"])])
    if error["type"] == "value_error":
        return f"{where}: {error['ctx']['error']}"
    if error["type"] == "missing":
        return f"{where} is missing. Add it."
    value = "nothing" if error["input"] is None else shown(error["input"])
    return f"{where} = {value} cannot be used. {error['msg'].replace('Input should be', 'Give')}."
