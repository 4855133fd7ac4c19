"""Wrong models, run through the real code, must change the verdicts."""

import pytest

import thermolearn as tl
from claim_checks import verdict
from thermolearn.models.single_weight.science.calls import simulate_single_weight

ALL = ["hebbian", "perceptron", "adatron"]


@pytest.mark.parametrize("name", ["single_weight_errors", "single_weight_heat", "single_weight_efficiency"])
def test_forces_under_the_wrong_names_are_noticed(name):
    right = tl.single_weight(ALL, [1, 5])
    wrong = tl.single_weight(["perceptron", "adatron", "hebbian"], [1, 5]).assign_coords(algorithm=ALL)
    assert (verdict(name, right), verdict(name, wrong)) == ("reproduced", "not reproduced")


def test_trajectories_of_another_rate_break_the_chain():
    theory = tl.single_weight(ALL, 1, [1])

    def judged(nu):
        trajectories = simulate_single_weight(ALL, nu, [1], trajectories=4000, dt=0.005)
        return verdict("single_weight_chain", theory, trajectories.assign_coords(nu=1.0))

    assert judged(1) == "reproduced"
    assert judged(3) == "not reproduced"  # they know the label better than the weight does
    assert judged(0) == "not reproduced"  # they do not pay for what the weight has learnt
