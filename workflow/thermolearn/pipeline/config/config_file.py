"""Read YAML or JSON as people write it.

Every scalar stays text until its field reads it, so `1e-3` is a number and `no` can name a study.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import yaml

from thermolearn.core.errors import InputError
from thermolearn.core.text import decode
from thermolearn.pipeline.config import yaml_checks

# YAML's aliases let a small file expand to any size, so the expanded config is limited too.
MAX_BYTES = 4_000_000
MAX_DEPTH = 12
MAX_ITEMS = 500_000
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"

# JSON escapes a letter such as 𝜂 as two halves, which YAML refuses. An escaped backslash starts no escape.
_SURROGATE_PAIR = re.compile(r"\\\\|(\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2})")


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """PyYAML with its aliases and merge keys, but with no scalars other than text and null."""

    yaml_constructors: ClassVar = {_NULL: lambda loader, node: None}
    yaml_implicit_resolvers: ClassVar = {
        None: [(_NULL, re.compile("(~|null|)$")), (_MERGE, re.compile("<<$"))]
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[str, Any]:
        """Keys are always text: `null` can name a study."""
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value) for key, value in node.value}


def read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES:,} bytes. Use ranges in place of long lists.")
        if not isinstance(config := parse(decode(data)), dict):
            raise InputError("it holds no keys. Start with 'studies:', or with `thermolearn init`.")
    except OSError as error:
        raise InputError(f"cannot read the config {path}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return config


def parse(text: str) -> Any:
    if text.lstrip().startswith("{"):
        text = text.replace("\t", " ")  # JSON may be indented with tabs, and has none inside its strings
    text = _SURROGATE_PAIR.sub(lambda found: json.loads(f'"{found[0]}"') if found[1] else found[0], text)
    try:
        _check_events(text)
        for count, (node, depth) in enumerate(_expanded(yaml.compose(text, _Loader))):
            if count > MAX_ITEMS or depth > MAX_DEPTH:
                raise InputError(
                    f"it expands past {MAX_ITEMS:,} items or {MAX_DEPTH} levels. Use fewer aliases."
                )
            yaml_checks.check(node)
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise InputError(yaml_checks.explain(text, error)) from None


def _check_events(text: str) -> None:
    """Count the depth on the flat stream of events, since building a deep tree can overflow the stack."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        yaml_checks.check_not_python(event)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"it is nested more than {MAX_DEPTH} deep. Flatten it.")


def _expanded(node: yaml.Node | None, depth: int = 0) -> Iterator[tuple[yaml.Node | None, int]]:
    """Every value, as often as aliases repeat it."""
    yield node, depth
    if isinstance(node, yaml.CollectionNode):
        for item in node.value:
            yield from _expanded(item[1] if isinstance(node, yaml.MappingNode) else item, depth + 1)


def overlay(base: Any, changes: Any) -> Any:
    """Merge key by key. A range with both of its ends replaces the old one, and inherits no scale."""
    if not isinstance(changes, Mapping):
        return changes
    merged = dict(base) if isinstance(base, Mapping) and not {"from", "to"} <= set(changes) else {}
    return merged | {str(key): overlay(merged.get(str(key)), value) for key, value in changes.items()}


def as_json(written: Any) -> str:
    """A config as JSON, with its keys in their order and every value as text."""

    def texts(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(key): texts(item) for key, item in value.items()}
        return [texts(item) for item in value] if isinstance(value, list | tuple) else str(value)

    return json.dumps(texts(written))


def as_argument(key: str, value: Any) -> str:
    """An entry for Snakemake's --config that arrives as the same text."""
    # Without the spaces Snakemake strips the quotes, and then reads 007 as a number.
    return f"{key}= {json.dumps(value, ensure_ascii=False)} "
