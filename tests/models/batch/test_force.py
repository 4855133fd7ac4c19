"""The mean learning force against its closed forms, and those against enumeration."""

import itertools
import math

import numpy as np
import pytest

import thermolearn as tl


@pytest.fixture(scope="module")
def measured():
    return tl.mean_force([1, 2, 5, 64, 256, 1024], teachers=400, samples=300, seed=1)


@pytest.mark.parametrize("name", ["force", "slope", "profile"])
def test_matches_the_closed_form(measured, name):
    assert (abs(measured[name] - measured[f"{name}_exact"]) <= 4 * measured[f"{name}_se"] + 1e-12).all()


def test_closed_form_matches_an_enumeration_of_inputs(measured):
    inputs = np.array(list(itertools.product([-1, 1], repeat=5)))
    teachers = np.random.default_rng(0).standard_normal((20_000, 5))
    along = np.mean(np.sign(teachers @ inputs.T) @ inputs / 32 * np.sign(teachers), axis=1)
    assert abs(along.mean() - measured.force_exact.sel(n=5)) < 4 * along.std() / math.sqrt(along.size)


def test_falls_as_the_square_root_of_the_size(measured):
    assert abs(measured.exponent + 0.5) < 4 * measured.exponent_se < 0.02


def test_follows_the_teachers_weight_and_not_only_its_sign(measured):
    large = measured.sel(n=1024)
    line = math.sqrt(2 / math.pi / 1024) * large.teacher_weight
    assert (abs(large.profile - line) < 4 * large.profile_se).all()
    assert large.profile[-1] > 8 * large.profile[6] > 0


def test_a_size_does_not_depend_on_the_others(measured):
    alone = tl.mean_force(64, teachers=400, samples=300, seed=1)
    assert alone.identical(measured.drop_vars(["exponent", "exponent_se"]).sel(n=64))


def test_refuses_what_cannot_be_held():
    with pytest.raises(tl.InputError, match="Use fewer samples"):
        tl.mean_force(1_000_000, samples=1_000_000)
