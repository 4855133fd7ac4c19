"""The block method's linear algebra, against NumPy on unpacked inputs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thermolearn.core.simd import zeros
from thermolearn.learning.block import bridge, inputs
from thermolearn.learning.block.inputs import BLOCK, CHUNK, WORD


def scratch():
    return inputs.workspace(CHUNK)[0]


def packed(xi):
    """The bits of BLOCK rows of ±1, padded to a chunk."""
    negative = np.pad(xi < 0, ((0, 0), (0, CHUNK - xi.shape[1]))).reshape(BLOCK, -1, WORD)
    return (negative @ (1 << np.arange(WORD))).T.astype(np.uint32).ravel()


def test_projections_and_update():
    rng = np.random.default_rng(0)
    xi, vectors = rng.choice([-1, 1], (BLOCK, CHUNK)), rng.standard_normal((3, CHUNK), np.float32)
    dots = np.ones((3, BLOCK))
    inputs.project(scratch(), packed(xi), *vectors, dots)
    np.testing.assert_allclose(dots, 1 + vectors @ xi.T, atol=1e-4)

    (w, Z, amounts), which = vectors, np.array([15, 0, 7, 3])
    expected = 0.75 * w + 0.5 * Z + amounts[:3] @ xi[which[:3]]
    inputs.update(scratch(), packed(xi), w, 0.25, 0.5, Z, which, amounts, 3)
    np.testing.assert_allclose(w, expected, atol=2e-6)


def test_a_decay_below_the_precision_of_float32_still_acts():
    """In float32, 1 − decay would be 1. The same noise is added with and without the decay."""
    rng, decay, blocks = np.random.default_rng(0), 2e-8, 500
    start = 100 * rng.standard_normal(CHUNK, np.float32)
    damped, free, record, bits = start.copy(), start.copy(), scratch(), packed(np.ones((BLOCK, CHUNK)))
    for Z in rng.standard_normal((blocks, CHUNK), np.float32):
        for w, its_decay in (damped, decay), (free, 0.0):
            inputs.update(record, bits, w, its_decay, 0.02, Z, np.arange(BLOCK), Z, 0)
    assert (free - damped) @ start / (start @ start) == pytest.approx(blocks * decay, rel=0.02)


@given(n=st.integers(2, 40) | st.integers(41, CHUNK), seed=st.integers(0, 1000), repeat=st.booleans())
def test_the_factor_reproduces_the_overlaps_even_of_dependent_inputs(n, seed, repeat):
    xi = np.random.default_rng(seed).choice([-1, 1], (BLOCK, n))
    if repeat:
        xi[2] = -xi[0]
    record, span, used = scratch(), zeros(1, bridge.SPAN)[0], min(BLOCK, n // 2)
    inputs.compare(record, packed(xi))
    bridge.factorise(span, record["differences"], n)
    G, L = xi @ xi.T / n, span["L"][:used]
    np.testing.assert_allclose(span["G"], G, atol=3e-7)
    np.testing.assert_allclose(L @ L.T, G[:used, :used], atol=1e-5)
    assert np.count_nonzero(np.diag(L)) == np.linalg.matrix_rank(xi[:used])


@given(log_k=st.floats(-12, 12), n=st.integers(1, 10**7), length=st.integers(1, BLOCK))
def test_noise_and_bridge_have_the_covariance_of_single_steps(log_k, n, length):
    a, decay = bridge.decay_factors(10**log_k, n)
    table = bridge.tables(a, decay, 0.5)
    # Row t holds the coefficients of the noise after t steps in independent normals.
    direct, bridged = np.zeros((2, length + 1, length + 1))
    for t in range(length):
        direct[t + 1], bridged[t + 1] = a * direct[t], table["keep"][length - t] * bridged[t]
        direct[t + 1, t], bridged[t + 1, t] = 0.5, table["kick"][length - t]
    bridged[:, -1] = table["m"][length, : length + 1]
    np.testing.assert_allclose(bridged @ bridged.T, direct @ direct.T, atol=1e-12)
    assert table["decay"][length] == pytest.approx(-np.expm1(-length * 10**log_k / n), rel=1e-12, abs=0)
