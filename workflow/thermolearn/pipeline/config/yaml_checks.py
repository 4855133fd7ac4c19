"""Mistakes in a config that YAML would accept in silence, or report in words that do not help."""

import re
from itertools import pairwise

import yaml

from thermolearn.core.errors import InputError, shown

_PYTHON_OBJECT = re.compile(r"tag:yaml\.org,2002:python/(?:object(?:/\w+)?|name):(.*)")
_PRINTED_BY_NUMPY = re.compile(r"np\.(float|u?int)\d+\(.*\)|array\(\[.*")


def check_not_python(event: yaml.Event) -> None:
    """Refuse what yaml.dump or print make of a NumPy value, or of any other Python object."""
    tagged = _PYTHON_OBJECT.fullmatch(getattr(event, "tag", None) or "")
    if (tagged and tagged[1].startswith("numpy")) or _PRINTED_BY_NUMPY.fullmatch(getattr(event, "value", "")):
        held, remedy = "a NumPy value", "Convert it with .tolist() before you save the config"
    elif tagged:
        held, remedy = f"a Python object, {shown(tagged[1])}", "Save plain numbers, lists and dicts"
    else:
        return
    raise InputError(f"line {event.start_mark.line + 1} holds {held}. {remedy}.")  # type: ignore[union-attr]


def check(node: yaml.Node | None) -> None:
    if isinstance(node, yaml.MappingNode):
        _check_keys(node)
    elif isinstance(node, yaml.SequenceNode) and node.flow_style:
        _check_commas([item for item in node.value if isinstance(item, yaml.ScalarNode)])


def _check_keys(node: yaml.MappingNode) -> None:
    """Refuse a repeated key, and {n: 10,000}, which YAML would read as n: 10 and a key 000."""
    seen, before = set(), "0"
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"line {line}: a key is a list or has braces. Use a plain name.")
        if key.value in seen:
            raise InputError(f"line {line}: the key {shown(key.value)} is given twice. Remove one.")
        if node.flow_style and key.value.isdigit() and value.value == "":
            raise InputError(f"{_decimal_comma(line, before, key.value)}.")
        seen.add(key.value)
        before = value.value if isinstance(value, yaml.ScalarNode) else "0"


def _check_commas(items: list[yaml.ScalarNode]) -> None:
    """Refuse [0,5, 1,5] and [0,05], which YAML would read as four numbers and two."""
    unspaced = [(a, b) for a, b in pairwise(items) if b.start_mark.index - a.end_mark.index == 1]
    some_are_spaced = len(unspaced) < len(items) - 1
    for a, b in unspaced:
        whole = a.value.lstrip("-").isdigit() and b.value.isdigit() and not (a.style or b.style)
        if whole and (some_are_spaced or (len(b.value) > 1 and b.value.startswith("0"))):
            message = _decimal_comma(a.start_mark.line + 1, a.value, b.value)
            raise InputError(f"{message}, or '{a.value}, {b.value}' for two numbers.")


def _decimal_comma(line: int, before: str, after: str) -> str:
    thousands = f" for a decimal or {before}{after} for thousands" * (len(after) == 3 and before != "0")
    return f"line {line}: '{before},{after}' looks like a decimal comma. Write {before}.{after}{thousands}"


def explain(text: str, error: yaml.YAMLError) -> str:
    """What to do about a syntax error. Its cause may lie on an earlier line."""
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        return f"it is not YAML or JSON ({str(error).splitlines()[0]}). Save it as plain text."
    lines = [*text.splitlines(), ""][: mark.line + 1]
    if "\t" in lines[-1]:
        return f"line {len(lines)} has a tab. YAML is indented with spaces: replace it."
    for number, line in enumerate(lines, 1):
        if "\N{NO-BREAK SPACE}" in line:
            return f"line {number} has a no-break space, as text pasted from a page may. Type a plain one."
        if line.lstrip().startswith(("```", "//")):
            return f"line {number} starts with {line.lstrip()[:3]!r}, which is not YAML or JSON. Remove it."
    problem = getattr(error, "problem", "")
    return (
        f"line {len(lines)}, {shown(lines[-1].strip())}: {problem}. Check indentation, brackets and quotes."
    )
