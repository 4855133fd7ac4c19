"""What float32 weights could lose."""

import math

import pytest

import thermolearn as tl


@pytest.mark.parametrize("batch_size", [1, 17])
def test_a_decay_below_the_resolution_acts_without_noise(batch_size):
    k, t = 1e-7, 2000
    run = tl.simulate("hebbian", k, 0, [0, t], n=100, temperature=0, Q0=1, batch_size=batch_size)
    start, end = run.Q.values.ravel()
    # The random rounding adds 2·1.3e-7·√(3·steps/n) at most to ln Q, which is 5% of its change.
    assert math.log(start / end) == pytest.approx(2 * k * t, rel=0.2)
