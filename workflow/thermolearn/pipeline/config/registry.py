"""What the registered models declare: their kinds of study, their stages and their claims."""

from importlib import import_module
from importlib.util import find_spec

from thermolearn.models import MODELS
from thermolearn.study.records import Stage
from thermolearn.study.study import Study


def kinds() -> dict[str, type[Study]]:
    found = {kind.name_of_kind: kind for model in MODELS for kind in import_module(f"{model}.study").KINDS}
    return dict(sorted(found.items()))


def models_by_kind() -> dict[str, str]:
    """The name of each kind's model, which is that of its folder."""
    return {
        kind.name_of_kind: model.rpartition(".")[2]
        for model in MODELS
        for kind in import_module(f"{model}.study").KINDS
    }


def stages() -> dict[str, Stage]:
    return {link.name: link for kind in kinds().values() for stage in kind.stages for link in stage.chain}


def modules_named(name: str) -> list[str]:
    """Each model's `claims`, `glossary` or `migration`, as a name: importing would slow every run."""
    return [module for model in MODELS if find_spec(module := f"{model}.{name}")]
