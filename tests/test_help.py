"""`help()` on each public call gives its arguments, its outputs, its paper, and an example that runs."""

import doctest
import inspect
import json
import re
from functools import cache, reduce

import pytest
import xarray as xr
from matplotlib.figure import Figure

import thermolearn as tl
from study_runner import study_of, tables_of

METHODS = [
    "Algorithm.from_formula",
    "Algorithm.from_function",
    "Algorithm.shown_as",
    "duality.Machine.encode",
]
NEVER_CALLED = ("Algorithm", "InputError")  # users get them from other calls


def public(name):
    return reduce(getattr, name.split("."), tl)


def names():
    for name in tl.__all__:
        if inspect.ismodule(module := public(name)):
            yield from (f"{name}.{inner}" for inner in dir(module))
        else:
            yield name
    yield from METHODS


NAMES = list(names())
FIGURES = [name for name in NAMES if name.startswith("plot.")]
WORKFLOW = ["run", "load"]


def faults(call, constructor=True):
    text = inspect.getdoc(call) or ""
    arguments = inspect.signature(call).parameters if constructor else ()
    for argument in arguments:
        if argument != "self" and not re.search(rf"^\**{argument} : .+\n    \S", text, re.M):
            yield f"no entry for {argument}"
    returns_dataset = constructor and inspect.signature(call).return_annotation is xr.Dataset
    if (
        constructor and not returns_dataset and "\nReturns\n" not in text
    ):  # a Dataset's names are checked below
        yield "no section Returns"
    prose = text.partition(">>>")[0]
    if re.search(r" \(\d{1,3}[a-z]?\)", prose) and not re.search(r"[A-Z]\w+ \((19|20)\d\d\)", prose):
        yield "an equation number without its paper"
    if not re.search(rf"^(>>>|\.\.\.) .*\b{call.__name__}\b", text, re.M):
        yield "no example; a figure's comes from its model's examples.py"


def test_every_public_call_is_documented():
    assert {"equal_error", "duality.capacity", "plot.efficiency_map"} < set(NAMES)
    found = {name: list(faults(public(name), name not in NEVER_CALLED)) for name in NAMES}
    assert {name: own for name, own in found.items() if own} == {}


def test_a_bare_docstring_has_every_fault():
    def swing(length):
        """The period (3) of a pendulum."""

    assert len(list(faults(swing))) == 4


def results_of_example(name, monkeypatch):
    """Run it, check what it prints, and return what the call gave."""
    call, results = public(name), []

    def recorded(*arguments, **keywords):
        results.append(call(*arguments, **keywords))
        return results[-1]

    example = doctest.DocTestParser().get_doctest(inspect.getdoc(call), {}, name, None, None)
    if inspect.isfunction(call) and name not in METHODS:
        owner, _, last = name.rpartition(".")
        monkeypatch.setitem(vars(public(owner) if owner else tl), last, recorded)
    report = []
    outcome = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert outcome.attempted and not outcome.failed, "".join(report)
    return results


@pytest.mark.parametrize("name", [name for name in NAMES if name not in FIGURES + WORKFLOW])
def test_the_example_runs_and_its_outputs_are_named(name, monkeypatch):
    text = inspect.getdoc(public(name))
    for result in results_of_example(name, monkeypatch):
        outputs = result.data_vars if isinstance(result, xr.Dataset) else getattr(result, "_fields", ())
        searched = ["kappa"] * (name == "best_algorithm")  # named by the user
        assert [output for output in outputs if f"`{output}`" not in text] == searched


@pytest.mark.slow
def test_the_examples_that_run_the_workflow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert all(results_of_example(name, monkeypatch) for name in WORKFLOW)


@cache
def small_tables(keys):
    return tables_of(study_of(json.loads(keys)))


@pytest.mark.slow
@pytest.mark.parametrize("name", FIGURES)
def test_the_example_of_a_figure_draws_it(name, monkeypatch):
    """Its study runs in this process, which spares each a start of Snakemake."""

    def run(config):
        return {name: small_tables(json.dumps(keys)) for name, keys in config["studies"].items()}

    monkeypatch.setitem(vars(tl), "run", run)
    figures = results_of_example(name, monkeypatch)
    assert figures and all(isinstance(figure, Figure) and figure.axes for figure in figures)
