"""The manual's generated pages: the gallery, the API and the statuses, as Markdown made from the code.

`python docs/generate.py` rewrites them, and the config reference too. A test fails when they drift.
What needs a run comes from `from_results.py`: the gallery's pictures and the list of stored variables.
"""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import yaml

import thermolearn as tl
from thermolearn.learning import statuses
from thermolearn.models import DEFAULT_KIND, MODELS
from thermolearn.pipeline.config import config, reference
from thermolearn.study.records import Figure

DOCS = Path(__file__).resolve().parent
EXAMPLE_FILES = DOCS.parent / "config/examples"
NOTICE = "<!-- Written by `python docs/generate.py`. Edit the code, and run that again. -->"

# The headings of the gallery in their order, and the page of the guide. Other models come last.
GUIDES = {
    "online": ("Online learning", "model.md"),
    "optimal": ("Optimal learning", "optimal-learning.md"),
    "single_weight": ("A single weight", "single-weight.md"),
    "batch": ("Batch learning", "batch.md"),
    "bridge": ("The least cost", "bridge.md"),
    "committee": ("Hidden units", "committee.md"),
    "classes": ("Many classes", "classes.md"),
    "training": ("Training on a data set", "training.md"),
    "dual_perceptron": ("The dual perceptron", "duality.md"),
}
# A model's `examples` have no study that reads a file, since `help()` cannot supply one.
STUDIES_OF_FILES = {"dual_perceptron": [{"kind": "patterns", "file": "own_patterns.csv", "label": "class"}]}


class Example(NamedTuple):
    """A study, and those of its figures that no earlier example draws."""

    name: str
    model: str
    keys: dict[str, Any]
    figures: list[Figure]

    @property
    def kind(self) -> str:
        return self.keys.get("kind", DEFAULT_KIND)

    def picture(self, figure: Figure) -> Path:
        return DOCS / "gallery" / f"{self.kind}-{figure.name}.png"


def guide(model: str) -> tuple[str, str]:
    return GUIDES.get(model, (model, "index.md"))


@cache
def examples() -> list[Example]:
    """Studies that draw every figure: the default ones, and then the small ones that `help()` shows."""
    models = [name.rpartition(".")[2] for name in MODELS]
    studies = yaml.safe_load((DOCS.parent / "config/config.yaml").read_text("utf-8"))["studies"]
    for model in models:
        own = [
            *import_module(f"thermolearn.models.{model}.examples").STUDIES,
            *STUDIES_OF_FILES.get(model, []),
        ]
        studies |= {f"{model}_{number}": keys for number, keys in enumerate(own, 1)}
    found, drawn = [], set()
    for name, study in config.check({"studies": studies}, [EXAMPLE_FILES]).studies.items():
        new = [figure for figure in study.chosen_figures if figure.function not in drawn]
        drawn |= {figure.function for figure in new}
        found.append(Example(name, type(study).__module__.split(".")[2], studies[name], new))
    order = [*GUIDES, *models]
    return sorted(found, key=lambda example: order.index(example.model))


def _escaped(text: str) -> str:
    """Plain text as Markdown. What stands between backticks stays code, and a page's path becomes a link."""
    parts = re.split(r"(`[^`]*`)", " ".join(text.split()))
    parts[::2] = [re.sub(r"([*<\[\\])", r"\\\1", part) for part in parts[::2]]
    return re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", "".join(parts))


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *([_escaped(cell) for cell in row] for row in rows)]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _exhibit(example: Example, figure: Figure) -> Iterator[str]:
    """One figure, with the study that draws it."""
    yield f"### {_escaped(figure.title or figure.name)}"
    if (picture := example.picture(figure)).exists():
        yield f"![{figure.name}](gallery/{picture.name})"
    yield _escaped(figure.caption)
    keys = {key: value for key, value in example.keys.items() if key not in ("description", "reproduces")}
    keys["figures"] = [figure.name]
    if figure.name in example.keys.get("reproduces", {}):  # this also selects the paper's closure
        keys["reproduces"] = {figure.name: example.keys["reproduces"][figure.name]}
    study = yaml.safe_dump(
        {"studies": {example.name: keys}}, sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    yield f"```yaml\n{study}```"
    yield (
        f"In Python this is `tl.plot.{figure.function.partition(':')[2]}`. "
        f"See also [the keys of `kind: {example.kind}`](../config/README.md#kind-{example.kind})."
    )


def gallery() -> Iterator[str]:
    yield "# Gallery"
    yield (
        "Here is every figure, with a config that draws it. [The tutorial](tutorial.md) runs such configs. "
        "Most are studies of the default run. Those whose names end in `_1`, `_2` and so on are kept tiny, "
        "so give their axes more values for smooth curves. [Figures](figures.md) says how to style them."
    )
    for model, own in groupby(examples(), lambda example: example.model):
        title, page = guide(model)
        yield f"## {title}\n\n[The guide]({page}) explains this model."
        for example in own:
            for figure in example.figures:
                yield from _exhibit(example, figure)


def _parameters(text: str) -> str:
    entries = re.findall(r"^(\S+) : (.+)\n((?: .*\n?)+)", text, re.M)
    return table(["argument", "takes", "meaning"], [[f"`{name}`", *rest] for name, *rest in entries])


def _returns(text: str) -> str:
    kind, _, rest = text.partition("\n")
    remark, *outputs = re.split(r"^    (`\w+`): ", rest, flags=re.M)
    rows = [list(row) for row in zip(outputs[::2], outputs[1::2], strict=True)]
    listed = f"\n\n{table(['output', 'meaning [units]'], rows)}" if rows else ""
    return f"**Returns:** {_escaped(kind)}. {_escaped(remark)}".rstrip() + listed


def _entry(name: str, call: Any, signature: bool = True) -> Iterator[str]:
    """A call's docstring, which is in NumPy's style, as Markdown."""
    yield f"### `{name}`"
    if signature:
        given = inspect.signature(call).parameters.values()
        bare = inspect.Signature([one.replace(annotation=one.empty) for one in given if one.name != "self"])
        yield f"`{name}{bare}`"
    opening, *rest = re.split(r"\n\n(\w+)\n-+\n", inspect.getdoc(call))
    yield from map(_escaped, opening.split("\n\n"))
    forms = {"Parameters": _parameters, "Returns": _returns, "Examples": "```pycon\n{}\n```".format}
    for section, text in zip(rest[::2], rest[1::2], strict=True):
        yield forms[section](text)


def api() -> Iterator[str]:
    yield "# API reference"
    yield (
        "These are all public calls, after `import thermolearn as tl`. `help()` shows the same text. "
        "[Working in Python](python.md) says what they have in common."
    )
    modules = [name for name in tl.__all__ if inspect.ismodule(getattr(tl, name))]
    yield "## `tl`"
    for name in sorted(set(tl.__all__) - set(modules), key=str.lower):
        call = getattr(tl, name)
        yield from _entry(f"tl.{name}", call, signature=not inspect.isclass(call))
        if call is tl.Algorithm:
            for method in ("from_formula", "from_function", "shown_as"):
                yield from _entry(f"tl.Algorithm.{method}", getattr(call, method))
    for name in modules:
        module = getattr(tl, name)
        yield f"## `tl.{name}`"
        yield _escaped(inspect.getdoc(module).partition("\n\n")[0])
        if name == "plot":
            yield "All take the same arguments as this one, and [the gallery](gallery.md) shows each."
        for inner in ["final_efficiency"] if name == "plot" else dir(module):
            yield from _entry(f"tl.{name}.{inner}", getattr(module, inner))


def status_table() -> Iterator[str]:
    yield "# Statuses"
    yield (
        "Every result has a `status` for each cell. Read it before you use a value. A status with a prefix "
        "speaks only for some outputs: `exact_status` for the true heat and efficiency, `simulated_status` "
        "for runs, and `fluctuation_status` for the fluctuation theorem. Values are never clipped. "
        "[Methods](methods.md) gives the thresholds at which the solvers set these words."
    )
    plain = ", ".join(f"`{word}`" for word in statuses.PLAIN)
    yield f"The words {plain} say that all is well. The report lists the cells that have any other."
    yield table(
        ["status", "meaning"], [[f"`{word}`", text] for word, text in sorted(statuses.MEANINGS.items())]
    )


def files() -> dict[Path, str]:
    """Each generated page, and what it should hold."""
    pages = {"gallery.md": gallery, "api.md": api, "statuses.md": status_table}
    return {DOCS / name: "\n\n".join([NOTICE, *parts()]) + "\n" for name, parts in pages.items()}


def write() -> None:
    for path, content in (reference.files() | files()).items():
        path.write_text(content, encoding="utf-8")


if __name__ == "__main__":
    write()
