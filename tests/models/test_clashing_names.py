"""A formula's parameter that would be a dimension is refused under every name that the result has."""

import pytest

import thermolearn as tl
from study_runner import study_of, tables_of
from thermolearn.study import records

RUNS = {"n": [8, 16], "runs": 2}
ONLINE = {"k": 1, "nu": 1, "t": 0.5}
STUDIES = {
    "online": ONLINE | {"stochastic_readout": True, "exact_heat": True, "simulate": RUNS},
    "drift": ONLINE | {"drift": 0.1, "temperature": 2, "exact_heat": False},
    "spectrum": ONLINE | {"spectrum": [0.5, 1.5]},
    "single_weight": {"kind": "single_weight", "nu": 1, "t": 0.1, "simulate": {"trajectories": 10}},
    "batch": ONLINE | RUNS | {"kind": "batch", "alpha": [1, 2]},
    "bridge": ONLINE | {"kind": "bridge", "alpha": 1, "n": 8, "runs": 2},
    "equal_error": {"kind": "equal_error", "k": 1, "error": 0.4, "simulate": RUNS | {"t": 1}},
    "best_schedule": {"kind": "best_schedule", "k": 1, "duration": 2, "error": 0.4, "segments": 1},
}
CALLS = {
    "steady_state": lambda one: tl.steady_state(one, 1, 1, stochastic_readout=True, exact_heat=True),
    "time_course": lambda one: tl.time_course(one, 1, 1, 0.5, flip=0.1, spectrum=[0.5, 1.5]),
    "simulate": lambda one: tl.simulate(one, 1, 1, 0.5, inputs=[[1, 1], [1, -1], [-1, 2]]),
    "simulate_batch": lambda one: tl.simulate_batch(one, 1, 1, 1, 0.5, n=8, runs=2),
    "batch_equilibrium": lambda one: tl.batch_equilibrium(one, 1, 1, 1, flip=0.5),
    "single_weight": lambda one: tl.single_weight(one, 1),
    "equal_error": lambda one: tl.equal_error(one, 1, 0.4, t=1, n=8),
}


def margin(name):
    return tl.Algorithm.from_formula(f"z < {name}", "margin", **{name: [0, 1]})


def in_a_config(name):
    formula = {"name": "margin", "formula": f"z < {name}", "parameters": {name: [0, 1]}}
    return {"algorithms": ["hebbian", formula]}


def names_in(*datasets):
    return {name for dataset in datasets for name in (*dataset.variables, *dataset.dims)}


@pytest.mark.parametrize("keys", STUDIES.values(), ids=STUDIES)
def test_a_config_refuses_every_name_in_the_studys_tables(keys):
    for name in names_in(*tables_of(study_of(keys | {"algorithms": "hebbian"})).values()):
        with pytest.raises(tl.InputError, match=f"'{name}' has the name of"):
            study_of(keys | in_a_config(name))
    study_of(keys | in_a_config("batch_size"))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_call_refuses_every_name_in_its_result_before_any_work(call, monkeypatch):
    names = names_in(call("hebbian"))
    monkeypatch.setattr("tqdm.std.tqdm.__new__", lambda *_, **__: pytest.fail("the work has begun"))
    for name in names:
        with pytest.raises(tl.InputError, match=f"'{name}' has the name of"):
            call(margin(name))


def test_a_second_check_of_a_config_imports_no_science(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    study_of(ONLINE | in_a_config("kappa"))
    monkeypatch.setattr(records, "load", pytest.fail)
    with pytest.raises(tl.InputError, match="'efficiency' has the name of"):
        study_of(ONLINE | in_a_config("efficiency"))


def test_a_search_refuses_every_name_in_its_result():
    keys = {"k": 1, "error": 0.4, "flip": 0.1}
    for name in names_in(tl.best_algorithm("a", search={"a": [0, 5]}, **keys)) - {"a", "nu"}:
        search = {"formula": name, "search": {name: [0, 5]}, **keys}
        for attempt in (tl.best_algorithm, lambda **given: study_of(given | {"kind": "best_algorithm"})):
            with pytest.raises(tl.InputError, match=f"'{name}' has the name of"):
                attempt(**search)


@pytest.mark.parametrize("name", ["batch_size", "drift", "alpha", "efficiency", "error_stochastic"])
def test_a_name_that_the_result_lacks_is_free(name):
    assert (
        tl.steady_state(margin(name), 1, 1, exact_heat=False)
        .rename({name: "kappa"})
        .equals(tl.steady_state(margin("kappa"), 1, 1, exact_heat=False))
    )


def test_a_parameter_with_one_value_is_no_dimension_and_cannot_clash():
    fixed = tl.Algorithm.from_formula("z < error", error=1)
    assert tl.steady_state(fixed, 1, 1).error == tl.steady_state(margin("kappa"), 1, 1).error[1]
