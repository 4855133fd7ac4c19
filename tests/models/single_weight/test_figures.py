"""The figures of a single weight show their tables' values."""

import pytest

from shown import colour_of, curve, has_level, panels, sample, words
from study_runner import drawn, study_of
from thermolearn import InputError

KIND = {"kind": "single_weight"}


def test_efficiency_and_error_with_flagged_cells():
    algorithms = ["hebbian", {"name": "spreads", "formula": "z"}]
    tables, figures = drawn(KIND | {"algorithms": algorithms, "nu": [0.25, 0.5, 2]})
    (figure,), table = figures.values(), tables["efficiency"]
    for name in table.algorithm.values:
        row = table.sel(algorithm=name)
        curve(panels(figure, "error"), row.nu, row.error)
    row = table.sel(algorithm="hebbian")
    assert curve(panels(figure, "efficiency"), row.nu, row.efficiency).colour == colour_of(figure, "Hebbian")
    assert set(table.status.values.flat) == {"ok", "unconfined"} and "weight is not confined" in words(figure)


def test_one_cell():
    tables, figures = drawn(KIND | {"algorithms": "hebbian", "nu": 1})
    curve(panels(figures["efficiency"]), 1, tables["efficiency"].efficiency.squeeze())


def test_ramps():
    tables, figures = drawn(KIND | {"algorithms": "hebbian", "nu": 1, "ramp": [0, 1, 2]})
    (figure,), row = figures.values(), tables["efficiency"].squeeze().sel(ramp=[1, 2])
    curve(panels(figure, "efficiency"), row.ramp, row.efficiency)
    curve(panels(figure, "heat"), row.ramp, row.heat)


@pytest.mark.parametrize("t", [[0.2], [0.05, 0.1, 0.2]], ids=["one time", "three times"])
def test_the_course_and_its_trajectories(t):
    keys = {"algorithms": "adatron", "nu": 1, "anneal": 1, "t": t, "simulate": {"trajectories": 50}}
    tables, figures = drawn(KIND | keys)
    assert list(figures) == ["chain", "second_law", "fluctuations"]
    exact, measured = (tables[name].isel(algorithm=0, nu=0) for name in ("course", "ensemble"))
    for values in (exact.information, exact.weight_information, exact.entropy_change + exact.heat):
        curve(panels(figures["chain"]), t, values)
    for values in (exact.information_flow, exact.entropy_rate + exact.heat_rate):
        curve(panels(figures["second_law"]), t, values)
    for name in ("heat", "entropy_production", "fluctuation_average"):
        axes = panels(figures["fluctuations"], name.split("_")[-1])
        sample(axes, measured.t, measured[name], measured[f"{name}_se"], len(t))
        assert curve(axes, t, exact[name]) if name in exact else has_level(axes, 1)


@pytest.mark.slow
def test_an_undersampled_average_is_marked_and_not_drawn():
    keys = {"algorithms": "hebbian", "nu": 5, "t": [0.01, 0.5], "figures": ["fluctuations"]}
    tables, figures = drawn(KIND | keys | {"simulate": {"trajectories": 200}})
    assert tables["ensemble"].fluctuation_status.values.ravel().tolist() == ["ok", "undersampled"]
    assert "undersampled" in words(figures["fluctuations"])
    assert panels(figures["fluctuations"], "average")[0].get_ylim()[1] < 2


@pytest.mark.parametrize(
    ("keys", "message"), [({"simulate": {}}, "simulate needs times"), ({"anneal": 1}, "never settles")]
)
def test_a_study_without_the_times_that_it_needs_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        study_of(KIND | {"nu": 1} | keys)
