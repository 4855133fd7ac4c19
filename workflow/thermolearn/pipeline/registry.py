"""What the registered models declare: their kinds of study, their stages and their claims."""

from importlib import import_module
from importlib.util import find_spec

from thermolearn.models import MODELS
from thermolearn.study.records import Stage
from thermolearn.study.study import Study


def kinds() -> dict[str, type[Study]]:
    found = {kind.name_of_kind: kind for model in MODELS for kind in import_module(f"{model}.study").KINDS}
    return dict(sorted(found.items()))


def stages() -> dict[str, Stage]:
    return {link.name: link for kind in kinds().values() for stage in kind.stages for link in stage.chain}


def modules_named(name: str) -> list[str]:
    """Each model's `claims` or `glossary`, if it has one. By name: importing them would slow every run."""
    return [module for model in MODELS if find_spec(module := f"{model}.{name}")]
