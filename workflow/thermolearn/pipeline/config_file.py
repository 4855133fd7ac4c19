"""Read YAML or JSON as people write it.

Every scalar stays text until its field reads it, so `1e-3` is a number and `no` can name a study.
"""

import itertools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from thermolearn.core.errors import InputError, shown

MAX_BYTES = 4_000_000
MAX_DEPTH = 12
MAX_ITEMS = 500_000
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the config {path}: {error.strerror}.") from None
    try:
        if len(raw) > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES:,} bytes. Use ranges in place of long lists.")
        config = parse(raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path}: it is not UTF-8 text. Save it as UTF-8.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path}: it holds no keys. Start with 'studies:', or with `thermolearn init`.")
    return config


def parse(text: str) -> Any:
    if text.lstrip().startswith("{"):
        text = text.replace("\t", " ")  # JSON may be indented with tabs, and has none inside its strings
    try:
        _check_depth(text)
        node = yaml.compose(text, _LOADER)
    except yaml.YAMLError as error:
        raise InputError(_explain(text, error)) from None
    return _plain(node, 0, itertools.count()) if node else None


def _check_depth(text: str) -> None:
    """Count on the flat stream of events, since building a deep tree can overflow the stack."""
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"it is nested more than {MAX_DEPTH} deep. Flatten it.")


def _explain(text: str, error: yaml.YAMLError) -> str:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        return f"it is not YAML or JSON ({str(error).splitlines()[0]}). Save it as plain text."
    line = "".join(text.splitlines()[mark.line : mark.line + 1])
    if "\t" in line:
        return f"line {mark.line + 1} has a tab. YAML is indented with spaces: replace it."
    for number, earlier in enumerate(text.splitlines()[: mark.line + 1], 1):
        if "\N{NO-BREAK SPACE}" in earlier:
            return f"line {number} has a no-break space, as text pasted from a page may. Type a plain one."
        if earlier.lstrip().startswith(("```", "//")):
            return (
                f"line {number} starts with {earlier.lstrip()[:3]!r}, which is not YAML or JSON. Remove it."
            )
    problem = getattr(error, "problem", "")
    return f"line {mark.line + 1}, {shown(line.strip())}: {problem}. Check indentation, brackets and quotes."


def _plain(node: yaml.Node, depth: int, count: "itertools.count[int]") -> Any:
    if depth > MAX_DEPTH or next(count) > MAX_ITEMS:
        raise InputError(f"it expands past {MAX_ITEMS:,} items or {MAX_DEPTH} levels. Use fewer aliases.")
    if isinstance(node, yaml.ScalarNode):
        if not node.style and node.value in ("", "~", "null"):
            return None
        return node.value
    if isinstance(node, yaml.SequenceNode):
        _check_commas(node)
        return [_plain(item, depth + 1, count) for item in node.value]
    inherited: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        line, item = key.start_mark.line + 1, _plain(value, depth + 1, count)
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"line {line}: a key is a list or has braces. Use a plain name.")
        if key.value in own:
            raise InputError(f"line {line}: the key {shown(key.value)} is given twice. Remove one.")
        if item is None and getattr(node, "flow_style", False) and key.value.isdigit():
            remedy = _one_number(str(list(own.values())[-1]) if own else "0", key.value)
            raise InputError(f"line {line}: ',{key.value}' looks like a decimal comma. {remedy}.")
        parents = item if isinstance(item, list) else [item]
        if key.value == "<<" and all(isinstance(parent, dict) for parent in parents):
            for parent in parents:
                inherited = parent | inherited
        else:
            own[key.value] = item
    return inherited | own


def _one_number(before: str, after: str) -> str:
    thousands = len(after) == 3 and before.strip("-0")
    return f"Write {before}.{after}" + (
        f" for a decimal or {before}{after} for thousands" if thousands else ""
    )


def _check_commas(node: yaml.SequenceNode) -> None:
    """Refuse [0,5, 1,5], which YAML would read as four numbers."""
    if not node.flow_style or not all(isinstance(item, yaml.ScalarNode) for item in node.value):
        return
    pairs = list(itertools.pairwise(node.value))
    tight = [(a, b) for a, b in pairs if b.start_mark.index - a.end_mark.index == 1]
    for a, b in tight:
        padded = len(b.value) > 1 and b.value.startswith("0")
        whole = a.value.lstrip("-").isdigit() and b.value.isdigit() and not (a.style or b.style)
        if whole and (padded or len(tight) < len(pairs)):
            raise InputError(
                f"line {a.start_mark.line + 1}: '{a.value},{b.value}' looks like a decimal comma. "
                f"{_one_number(a.value, b.value)}, or '{a.value}, {b.value}' for two numbers."
            )


def overlay(base: Any, changes: Any) -> Any:
    """Merge key by key. A range with both of its ends replaces the old one, and inherits no scale."""
    if not isinstance(changes, Mapping):
        return changes
    merged = dict(base) if isinstance(base, Mapping) and not {"from", "to"} <= set(changes) else {}
    return merged | {str(key): overlay(merged.get(str(key)), value) for key, value in changes.items()}


def as_argument(key: str, value: Any) -> str:
    """An entry for Snakemake's --config that arrives as the same text."""
    # Without the spaces Snakemake strips the quotes, and then reads 007 as a number.
    return f"{key}= {json.dumps(value, ensure_ascii=False)} "
