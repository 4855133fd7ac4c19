"""Wrong models, run through the real code, must change the verdicts."""

import numpy as np

import thermolearn as tl
from claim_checks import verdict
from thermolearn.models.batch.science import force


def judged(name):
    return verdict(name, tl.mean_force([32, 128], teachers=300, samples=500))


def test_a_force_scaled_by_the_root_of_n_does_not_fall(monkeypatch):
    assert judged("force_scaling") == "reproduced"
    real = force.mean_input
    monkeypatch.setattr(force, "mean_input", lambda codes, F, n: np.sqrt(n) * real(codes, F, n))
    assert judged("force_scaling") == "not reproduced"


def test_a_binary_teacher_makes_the_force_follow_the_sign(monkeypatch):
    assert judged("force_follows_sign") == "reproduced after a correction"
    real = force.draw
    monkeypatch.setattr(force, "draw", lambda T, samples, random: real(np.sign(T), samples, random))
    assert judged("force_follows_sign") == "reproduced"
