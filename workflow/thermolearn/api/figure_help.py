"""What `help(tl.plot.<figure>)` says. Its example comes from the `examples` of the figure's model."""

import inspect
import pprint
import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from thermolearn.pipeline.config import config
from thermolearn.pipeline.config.registry import modules_named
from thermolearn.plotting.drawing import Drawing

_TEXT = """{summary}

Parameters
----------
*data : Datasets, or a study's tables by name
    {tables}
x : the name of an axis, or None
    {x}
curves : the name of an axis, or None
    {curves}
select : a dict by axis, or None
    The values to show, such as {{"k": [0.1, 1], "algorithm": "hebbian"}}.
measure : "exact", "closure", "path", or None
    {measure}
labels : a dict of text, or None
    Labels by the name of an algorithm or of an axis.
colours : a dict of Matplotlib colours, or None
    Colours by the name of an algorithm.
style : a dict, or None
    As the config's `style`.
**keys : width, font_size, cmap, rc, formats
    The keys of `style`, one by one. The width is in inches.

Returns
-------
matplotlib.figure.Figure
    `savefig` writes one file, and `save(stem)` one for each of the `formats`.

Examples
--------
{examples}"""
_CHOICES = {
    "x": "The axis that runs horizontally.",
    "curves": "The axis whose values make the curves.",
    "measure": "The cost in the efficiency. By default the true one, and the path cost where there is none.",
}


def figure_help(drawings: Sequence[Drawing]) -> str:
    """The docstring for the figures of one name, of which several models may have one."""
    choices = {
        key: words if any(key in one.arguments for one in drawings) else "This figure leaves no choice of it."
        for key, words in _CHOICES.items()
    }
    read = (", ".join(f"`{name}`" for name in one.tables) for one in drawings if one.tables)
    tables = "; or ".join(dict.fromkeys(read))
    tables = f"It reads {tables}. A Dataset is recognised by its content." if tables else "It needs none."
    return _TEXT.format(
        summary="\n\nOr, as the data decide:\n".join(map(_summary, drawings)),
        tables=tables,
        examples="\n\n".join(filter(None, map(_example, drawings))),
        **choices,
    )


def _examples_of(drawing: Drawing) -> ModuleType | None:
    name = f"{drawing.function.__module__.partition('.figures')[0]}.examples"
    return import_module(name) if name in modules_named("examples") else None


def _summary(drawing: Drawing) -> str:
    text = (inspect.getdoc(drawing.function) or "").partition(">>>")[0].strip()
    if re.search(r"\(\d+\)", text) and (examples := _examples_of(drawing)):
        text += f"\nEquation numbers are those of {examples.SOURCE}."
    return text


def _example(drawing: Drawing) -> str:
    """The example in the figure's own docstring, or else the first of its model's studies that draws it."""
    _, prompt, own = (inspect.getdoc(drawing.function) or "").partition(">>>")
    if prompt:
        return prompt + own
    if not drawing.tables:
        return f">>> import thermolearn as tl\n>>> figure = tl.plot.{drawing.name}()"
    examples = _examples_of(drawing)
    study = examples and _studies_by_figure(examples).get(f"{drawing.function.__module__}:{drawing.name}")
    if not study:
        return ""
    written = pprint.pformat(study | {"figures": [drawing.name]}, width=90, sort_dicts=False).replace(
        "\n", "\n...         "
    )
    return (
        f">>> import thermolearn as tl\n>>> study = {written}\n"
        ">>> tables = tl.run({'results': 'example', 'studies': {'small': study}})['small']\n"
        f">>> figure = tl.plot.{drawing.name}(tables, width=3.4)"
    )


@cache
def _studies_by_figure(examples: ModuleType) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for keys in examples.STUDIES:
        for figure in config.check({"studies": {"small": keys}}).studies["small"].fitting_figures():
            found.setdefault(figure.function, keys)
    return found
