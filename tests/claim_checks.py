"""Judge a claim on tables of a test's own, and spoil tables."""

from importlib import import_module

from thermolearn.pipeline.config.registry import modules_named
from thermolearn.study.claims import claims_in, judge

CLAIMS = claims_in(modules_named("claims"))
BY_NAME = {claim.name: claim for claim in CLAIMS}


def row(name, *tables):
    """The claim's row, given its tables in order."""
    given = dict(zip(BY_NAME[name].tables, tables, strict=True))
    return judge(BY_NAME[name], lambda study, file: given[f"{study}/{file}"])


def verdict(name, *tables):
    return row(name, *tables)["verdict"]


def wrong_data():
    """`WRONG` of every model's tests/models/<model>/wrong_data.py."""
    models = (module.split(".")[-2] for module in modules_named("claims"))
    each = (import_module(f"models.{model}.wrong_data").WRONG for model in models)
    return {name: spoil for wrong in each for name, spoil in wrong.items()}


def scaled(name, factor):
    return lambda table: table.assign({name: table[name] * factor})


def shifted(name, amount):
    return lambda table: table.assign({name: table[name] + amount})


def reversed_along(dim):
    return lambda table: table.isel({dim: slice(None, None, -1)}).assign_coords({dim: table[dim]})


def rotated(table):
    """Each algorithm gets the next one's results."""
    return table.roll(algorithm=-1)
