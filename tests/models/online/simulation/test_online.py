"""The calls: their datasets, seeds, statuses, refusals and interruption."""

import math
import os
import re
import signal
import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tqdm import tqdm

import thermolearn as tl
from thermolearn.core import pauses
from thermolearn.core.generator import seeded
from thermolearn.core.parameter import Parameter
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.simulation import block, estimates, gaussian
from thermolearn.models.online.simulation import calls as online
from thermolearn.models.online.simulation.step import Model

VALUES = ["Q", "R", "error", "heat"]
METHODS = pytest.mark.parametrize("simulate", [tl.simulate, tl.simulate_gaussian], ids=["binary", "gaussian"])


def same(first, second):
    return all(np.array_equal(first[name].values.ravel(), second[name].values.ravel()) for name in VALUES)


@METHODS
def test_dimensions_labels_and_rounded_times(simulate):
    t = [0.26, 0, 0.26, 0.1]
    result = simulate(["adatron", "hebbian"], [1], [2, 1], t, iter([10, 7]), 2, ramp=[0, 1], flip=[0.1])
    assert result.Q.dims == ("algorithm", "k", "nu", "ramp", "flip", "n", "run", "t")
    assert result.t.values.tolist() == t
    assert result.t_simulated.values.tolist() == [[0.3, 0, 0.3, 0.1], [2 / 7, 0, 2 / 7, 1 / 7]]
    assert same(result.isel(t=0), result.isel(t=2))
    assert (result.heat.sel(t=0) == 0).all()
    assert all({"long_name", "units"} <= set(variable.attrs) for variable in result.data_vars.values())
    single = simulate("hebbian", 1, 1, 0.26, 10)
    assert (single.Q.dims, single.t_simulated.dims, single.status.item()) == (("run",), (), "ok")


@METHODS
def test_a_run_depends_on_its_own_cell_alone(simulate, monkeypatch):
    monkeypatch.setenv("THERMOLEARN_THREADS", "3")
    grid = simulate(["hebbian", "adatron"], [2, 1], 1, [1, 2], [50, 200], runs=3, seed=4)
    monkeypatch.setenv("THERMOLEARN_THREADS", "1")
    alone = simulate("adatron", 1.0, "1", [1, 2], 200, runs=2, seed=4, ramp=0.0, table=[], batch_size=1)
    assert same(grid.sel(algorithm="adatron", k=1, n=200, run=[0, 1]), alone)
    assert np.unique(grid.Q).size == grid.Q.size
    assert (simulate("adatron", 1, 1, [1, 2], 200, runs=2, seed=5).Q != alone.Q).all()


@pytest.mark.parametrize(
    ("inputs", "simulate"), [("binary", tl.simulate), ("gaussian", tl.simulate_gaussian)]
)
def test_the_stage_equals_the_library(inputs, simulate):
    margin, table = tl.Algorithm.from_formula("z < m", name="margin", m=0.5), [[0, 1], [1, 2]]
    lists = {"k": [1.0], "nu": [2.0], "ramp": [0.0], "anneal": [0.0], "anneal_time": [1.0], "flip": [0.1]}
    lists |= {"field_noise": [0.0], "drift": [0.0], "n": [100], "run": [2, 0], "algorithm": [margin.key]}
    stage = online.simulate_runs(inputs=inputs, t=[0, 1], seed=3, table=table, **lists)
    assert set(stage.Q.dims) == {*lists, "t"}
    assert same(stage, simulate(margin, 1, 2, [0, 1], 100, 3, 3, table=table, flip=0.1).sel(run=[2, 0]))


@pytest.mark.parametrize("B", [1, 3, 40])
@pytest.mark.parametrize("method", [block, gaussian])
def test_pauses_change_no_bit(method, B):
    def run(piece):
        model = Model(
            tl.Algorithm.from_formula("z < Q"), 1.0, 1.0, teacher=Teacher(drift=0.5), batch_size=B, n=100
        )
        state, advance = method.start(model, seeded(np.random.SeedSequence(0)))
        stops, out = np.array([0, 37, 37, 200]), np.zeros((4, 4))
        while state["recorded"] < stops.size:
            advance(stops, out, piece)
        return out.tolist()

    assert run(1) == run(23) == run(1000)


@METHODS
def test_the_rate_is_read_at_the_middle_of_each_step(simulate):
    """With N = 10, only the midpoint 0.25 of the third step lies within the pulse."""
    pulse = [[0, 0], [0.24, 0], [0.24, 1], [0.26, 1], [0.26, 0]]
    result = simulate("hebbian", 1, 5, np.arange(6) / 10, 10, table=pulse).isel(run=0)
    work = (result.heat + (result.Q - result.Q[0]) / 2).diff("t")
    assert (abs(work) > 1e-9).values.tolist() == [False, False, True, False, False]


def test_python_functions_run_compiled_or_not():
    lookup = {True: 1.0, False: 0.0}
    compiled, interpreted = (lambda z: z < 0.5), (lambda z: lookup[bool(z < 0.5)])
    assert same(*(tl.simulate(function, 1, 1, [1, 2], 100) for function in (compiled, interpreted)))


@METHODS
def test_runaway_ends_with_a_status(simulate):
    result = simulate("adatron", 0.1, 10, [0, 1, 1000, 2000], 100, runs=2)
    assert result.status.values.tolist() == 2 * [["ok", "ok", "runaway", "runaway"]]
    for name in VALUES:
        assert np.isfinite(result[name][:, :2]).all()
        assert np.isnan(result[name][:, 2:]).all()


@METHODS
def test_an_F_that_is_not_a_number_ends_with_a_status(simulate):
    result = simulate(tl.Algorithm.from_formula("sqrt(9 - z)"), 1, [0.01, 10], [0, 5], 100)
    assert result.status.values.tolist() == [[["ok", "ok"]], [["ok", "undefined"]]]


@METHODS
@given(
    algorithm=st.sampled_from(["hebbian", "perceptron", "adatron", "F = z * Q", "F = exp(z * z)"]),
    k=st.sampled_from([1e-12, 1e-3, 1, 1e12]),
    nu=st.sampled_from([0, 1, 1e6]),
    n=st.integers(1, 300) | st.sampled_from([1023, 1024, 1025, 2100]),
    drift=st.sampled_from([0, 1e-9, 1, 1e6]),
    B=st.sampled_from([1, 2, 16, 17]),
)
def test_values_are_finite_exactly_while_the_status_is_ok(simulate, algorithm, k, nu, n, drift, B):
    result = simulate(algorithm, k, nu, np.array([0, 1, 2, 19, 70]) / n, n, runs=2, drift=drift, batch_size=B)
    ok = result.status == "ok"
    assert ok[:, 0].all()
    assert ok.all() or algorithm not in ("hebbian", "perceptron")
    for name in VALUES:
        assert (np.isfinite(result[name]) == ok).all()
        assert (np.isnan(result[name]) != ok).all()
    assert (((result.error >= 0) & (result.error <= 1) & (result.Q > 0)) == ok).all()


@pytest.mark.parametrize(
    ("source", "method"),
    [
        ({}, "±1 inputs"),
        ({"inputs": "gaussian"}, "Gaussian inputs"),
        ({"spectrum": [1, 2]}, "a spectrum"),
        ({"inputs": np.eye(4)}, "rows of data"),
    ],
)
def test_a_parameter_that_is_added_later_is_refused_and_not_ignored(source, method, monkeypatch):
    bias = Parameter("bias", "bias of the teacher", default=0.0)
    monkeypatch.setattr(online, "RUN_PARAMETERS", (*online.RUN_PARAMETERS, bias))
    run = partial(online.simulate_runs, 1, 0, algorithm="hebbian", k=1, nu=1, n=4, run=0, **source)
    assert run(bias=0).status == "ok"
    with pytest.raises(tl.InputError, match=f"bias = 0.5 is not implemented in the simulator for {method}"):
        run(bias=[0, 0.5])


@METHODS
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"t": 1e12, "n": 10**7}, "steps"),
        ({"t": 1e6, "batch_size": [1, 10**6]}, "batch_size = 1,000,000, .* smaller n, t or batch_size"),
        ({"batch_size": 1.5}, "batch_size = 1.5"),
        ({"t": math.inf}, "t = inf"),
        ({"n": 0}, "n = 0"),
        ({"runs": 0}, "runs = 0"),
        ({"seed": -1}, "seed = -1"),
        ({"k": [1, 0]}, "k = 0"),
        ({"flip": 0.7}, "flip = 0.7"),
        ({"table": [[1, 1]]}, "table"),
        ({"algorithm": "adatrom"}, "adatron"),
    ],
)
def test_bad_input_is_refused(simulate, change, message):
    with pytest.raises(tl.InputError, match=message):
        simulate(**{"algorithm": "hebbian", "k": 1, "nu": 1, "t": 1} | change)


def test_memory_at_a_million_weights_is_as_estimated():
    tl.simulate("hebbian", 1, 1, 0, 10)
    tracemalloc.start()
    result = tl.simulate("hebbian", 1, 1, 1e-4, 10**6, drift=1)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    assert peak == pytest.approx(estimates.megabytes(10**6), rel=0.05)
    assert result.heat.item() == pytest.approx(100, rel=1e-3)


def test_the_cost_module_loads_no_compiler():
    code = "import sys, thermolearn.models.online.simulation.estimates; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.parametrize("threads", ["1", "2"])
def test_ctrl_c_stops_long_runs_and_their_threads(threads, monkeypatch):
    monkeypatch.setenv("THERMOLEARN_THREADS", threads)
    script = """
import signal, thermolearn as tl
signal.signal(signal.SIGINT, signal.default_int_handler)
calls = iter(range(10**12))
def F(z):
    if next(calls) == 5000:
        print("running", flush=True)
    return 1.0
tl.simulate(F, 1, 1, 1e6, 1000, runs=4)
"""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", script], stdout=pipe, stderr=pipe, text=True) as process:
        try:
            assert process.stdout.readline() == "running\n"
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=120)[1]
        finally:
            process.kill()


def test_one_long_run_shows_its_progress(monkeypatch, capsys):
    monkeypatch.setattr(pauses, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(pauses, "progress_bar", partial(tqdm, mininterval=0, miniters=1, disable=False))
    tl.simulate_gaussian("hebbian", 1, 1, 10, 100)
    assert len(set(re.findall(r"([\d.k]+)/1.00k", capsys.readouterr().err))) > 3
