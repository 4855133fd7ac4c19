"""The kinds of study. A subclass of Study that has a `name_of_kind`, in any module here, is one."""

import pkgutil
from importlib import import_module

from thermolearn.pipeline.records import Stage
from thermolearn.pipeline.study import Study


def kinds() -> dict[str, type[Study]]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    found, waiting = {}, [Study]
    while waiting:
        kind = waiting.pop()
        waiting += kind.__subclasses__()
        if "name_of_kind" in vars(kind):
            found[kind.name_of_kind] = kind
    return dict(sorted(found.items()))


def stages() -> dict[str, Stage]:
    return {link.name: link for kind in kinds().values() for stage in kind.stages for link in stage.chain}
