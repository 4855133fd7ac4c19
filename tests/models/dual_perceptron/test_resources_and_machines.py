import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import thermolearn as tl
from thermolearn import duality
from thermolearn.models.dual_perceptron.science import binary, resources
from thermolearn.models.dual_perceptron.science.machines import MACHINES

# The directions of eight patterns in the plane of each of the committee's units, in steps of π/8.
SHATTERED = [[8, 5, 14, 10, 7, 4, 1, 11], [6, 11, 10, 8, 15, 4, 9, 5], [6, 15, 1, 4, 2, 3, 8, 13]]


@pytest.mark.parametrize("p", [4, 70])
def test_two_bit_couplings_one_by_one(rng, p):
    patterns, prior = rng.normal(size=(p, 3)), {-3: 0.04, -1: 0.16, 1: 0.16, 3: 0.64}
    weights = Counter()
    for couplings in itertools.product(prior, repeat=3):
        weights[tuple(duality.encode(patterns, couplings))] += math.prod(map(prior.get, couplings))
    assert sorted(resources.domain_weights(patterns, 2, 0.6)) == pytest.approx(sorted(weights.values()))


@given(st.integers(1, 3), st.floats(0, 1), st.integers(1, 4), st.floats(0.2, 20))
def test_the_ceilings_hold_in_every_draw(bits, bias, n, alpha):
    cell = resources.information(bits, bias, n, alpha, draws=3, seed=1)
    assert min(cell.least_redundancy, cell.least_capacity_gap, cell.least_source_gap) > -1e-12


def test_many_outputs_transmit_the_whole_source():
    cell = resources.information(1, 0.5, 4, 50, draws=2, seed=1)
    assert [cell.information, cell.source_entropy, cell.capacity_k] == pytest.approx([0.811278, 0.811278, 1])


def test_binary_inputs_approach_the_theory():
    table = resources.information(1, 0, [8, 16], [0.5, 1.25], draws=20, seed=1)
    cell = table.sel(n=16, alpha=0.5)
    assert abs(cell.information - binary.binary_information(0.5)) < 4 * cell.information_se + 0.1 / 16
    late = table.sel(alpha=1.25)
    assert late.information[0] < late.information[1] < 1
    assert late.storable[1] < late.storable[0]


@pytest.mark.parametrize("name", MACHINES)
def test_exact_counts_match_the_codes_of_sampled_couplings(name):
    machine, rng = MACHINES[name], np.random.default_rng(3)
    patterns = rng.normal(size=(5, machine.inputs))
    couplings = rng.standard_cauchy((200_000, machine.parameters))
    assert len(np.unique((machine.encode(patterns, couplings) > 0) @ 2 ** np.arange(5))) == machine.count(
        patterns
    )


def test_growth_functions_and_dimensions():
    table = duality.growth(list(MACHINES), range(1, 8), steps=1000)
    assert table.growth.sel(machine="rectangles", p=[4, 5, 6, 7]).values.tolist() == [16, 28, 49, 77]
    assert table.growth_exact.sel(machine="rectangles").values.tolist() == [1, 1, 1, 1, 0, 0, 0]
    assert table.vc_found.values.tolist() == [2, 4, 3, 4, 7]
    assert (table.vc_typical <= table.vc_found).all()
    assert (table.typical_capacity <= np.log2(table.growth) + 1e-12).all()
    assert (table.growth <= table.sauer_bound).all()
    saturated = (table.growth == table.sauer_bound).sel(p=7)
    assert saturated.values.tolist() == [True, False, True, False, True]


def test_six_weights_shatter_eight_patterns():
    def vectors(steps):
        angles = np.asarray(steps) * np.pi / 8
        return np.stack([np.cos(angles), np.sin(angles)], axis=-1).reshape(-1, 6)

    couplings = vectors(list(itertools.product(np.arange(16) + 0.5, repeat=3)))
    codes = MACHINES["committee"].encode(vectors(np.transpose(SHATTERED)), couplings)
    assert len(np.unique(codes, axis=0)) == 2**8


def test_a_users_machine_is_sampled():
    half_lines = duality.Machine(lambda J, xi: xi.T > J, parameters=1, inputs=1)
    table = duality.growth(half_lines, [1, 2, 5], draws=3, steps=5)
    assert table.growth.values.tolist() == [2, 3, 6]
    assert (table.vc_found, table.counts_exact) == (1, 0)
    assert duality.growth(replace(half_lines, vc_dimension=1), 5, draws=3).growth_exact == 1
    with pytest.raises(tl.InputError, match="classify returned the shape"):
        duality.growth(replace(half_lines, classify=lambda J, xi: xi), 3)
