"""The config's JSON schema and its table of keys, both made from the config model.

`python -m thermolearn.pipeline.config.reference` rewrites them in a checkout; a test fails when they drift.
"""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from thermolearn.models import DEFAULT_KIND
from thermolearn.pipeline.config.captions import value_in_words
from thermolearn.pipeline.config.config import Top
from thermolearn.pipeline.config.registry import kinds
from thermolearn.pipeline.layout import workflow_folder
from thermolearn.study.fields import Checked
from thermolearn.study.scheduled import Scheduled
from thermolearn.study.study import Section, Study

_START_OF_GENERATED = "<!-- The rest is written by `python -m thermolearn.pipeline.config.reference`. -->\n"
_WORDS_FOR_TYPES = {
    str: "text",
    str | None: "text",
    bool: "true or false",
    bool | None: "true or false",
    tuple[str, ...] | None: "a list",
    dict[str, str]: "name: text, for each",
    dict[str, Any]: "name: its keys, for each",
}


class _WithoutDefaults(GenerateJsonSchema):
    """Defaults are checked values, such as algorithms, and not what one would write."""

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _own_kinds() -> dict[str, type[Study]]:
    own = {name: kind for name, kind in kinds().items() if kind.__module__.startswith("thermolearn.")}
    return {DEFAULT_KIND: own[DEFAULT_KIND]} | own


def schema() -> dict[str, Any]:
    models: list[Any] = [(kind, "validation") for kind in _own_kinds().values()]
    references, shared = models_json_schema(models, schema_generator=_WithoutDefaults)
    for name, kind in _own_kinds().items():
        definition = shared["$defs"][references[kind, "validation"]["$ref"].rpartition("/")[2]]
        definition["properties"]["kind"] = {"const": name}
        definition["properties"]["figures"] = {"type": ["array", "string"], "items": {"type": "string"}}
        if name == DEFAULT_KIND:
            definition["required"].remove("kind")
    top = Top.model_json_schema(schema_generator=_WithoutDefaults)
    top["title"] = "thermolearn config"
    top["properties"]["studies"]["additionalProperties"] = {"anyOf": list(references.values())}
    del top["required"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **top, **shared}


def _section(field: FieldInfo) -> type[Section] | None:
    options = get_args(field.annotation)
    return next((one for one in options if isinstance(one, type) and issubclass(one, Section)), None)


def _rows(model: type[Section], skip: Any = (), prefix: str = "") -> Iterator[str]:
    for name, field in model.model_fields.items():
        if name in skip:
            continue
        checked = next((note for note in field.metadata if isinstance(note, Checked)), None)
        section, annotation = _section(field), field.annotation
        plain = "its own keys" if section else _WORDS_FOR_TYPES.get(annotation, "")  # type: ignore[arg-type]
        takes = checked.wording if checked else plain
        unset = field.default in (None, "", (), {})
        default = "required" if field.is_required() else "" if unset else value_in_words(field.default)
        meaning = field.description or (checked.meaning if checked else "")
        cells = (f"`{prefix}{name}`", meaning, takes, DEFAULT_KIND if name == "kind" else default)
        yield f"| {' | '.join(cell.replace('|', '&#124;') for cell in cells)} |"
        if section and not (name == "style" and model is Study):
            yield from _rows(section, prefix=f"{prefix}{name}.")


def _table(title: str, text: str, rows: Iterator[str]) -> str:
    body = list(rows)
    table = "\n".join(["| key | meaning | takes | default |", "|---|---|---|---|", *body]) if body else ""
    return "\n\n".join(part for part in (f"## {title}", text, table) if part) + "\n"


def keys() -> str:
    parts = [
        _table("Top level", "", _rows(Top)),
        _table("Every study", "", _rows(Study)),
        _table("Schedules", "These multiply `nu` and each other.", _rows(Scheduled, Study.model_fields)),
    ]
    for name, kind in _own_kinds().items():
        base = Scheduled if issubclass(kind, Scheduled) else Study
        text = inspect.cleandoc(kind.__doc__ or "") + " It also takes the keys of a schedule." * (
            base is Scheduled
        )
        parts.append(_table(f"`kind: {name}`", text, _rows(kind, base.model_fields)))
    return "\n".join(parts)


def files() -> dict[Path, str]:
    """Each generated file, and what it should hold."""
    readme = workflow_folder() / "config/README.md"
    return {
        workflow_folder() / "workflow/schemas/config.schema.json": json.dumps(schema(), indent=1) + "\n",
        readme: readme.read_text(encoding="utf-8").partition(_START_OF_GENERATED)[0]
        + _START_OF_GENERATED
        + "\n"
        + keys(),
    }


if __name__ == "__main__":
    for path, content in files().items():
        path.write_text(content, encoding="utf-8")
