"""Merge the many eigenvalues of a spectrum into a few modes, by Gauss's quadrature for their distribution.

A mode's part in the least action is a smooth function of y = ln(λ + λ₀), where λ₀ is the eigenvalue from
which learning outweighs the potential or the bath. So n modes that keep the first 2n moments of y converge
exponentially in n. Lanczos's method finds them.
"""

import math
from collections.abc import Callable

import numpy as np

from thermolearn.learning.diffusion import sample_diffusion
from thermolearn.learning.least_action.interpolation import Solution
from thermolearn.learning.segments import highest_factor
from thermolearn.learning.statuses import SOLVED, SolverError
from thermolearn.models.online.exact.model import MAX_MODES
from thermolearn.models.online.inputs.spectrum import Modes
from thermolearn.models.online.structured.trajectory import SpectrumSolver

_COUNTS = (3, 4, 5, 6, 8, 11, MAX_MODES)  # of modes, tried in turn
_TOLERANCE = 5e-6  # between the productions of two successive counts, like that of the least action itself
# From this count on, each is over ten times closer than the one before, and may differ from it by more.
_MANY, _TOLERANCE_OF_MANY = 11, 5e-5
_EXHAUSTED = 1e-7  # of the range of y: what is left of the distribution is narrower than this


def with_merged_modes(
    solve: Callable[[Modes, np.ndarray], Solution], solver: SpectrumSolver, times: np.ndarray
) -> Solution:
    """`solve(modes, times)` for as few modes as give the production at the first and last time."""
    modes = Modes(solver.equations.eigenvalues, solver.equations.shares)
    if modes.shares.size <= _COUNTS[1] or not times[-1]:
        return solve(modes, times)
    probes, offset = np.unique([times[times > 0][0], times[-1]]), _crossover(solver)
    before = np.full(probes.size, math.nan)
    for count in _COUNTS:
        few = merged(modes, count, offset)
        values, status = solve(few, probes)
        if (status != SOLVED).any():
            raise SolverError(status[status != SOLVED][0])
        tolerance = _TOLERANCE if count < _MANY else _TOLERANCE_OF_MANY
        if few is modes or np.allclose(values, before, rtol=tolerance, atol=0):
            return (values, status) if np.array_equal(probes, times) else solve(few, times)
        before = values
    raise SolverError


def merged(modes: Modes, count: int, offset: float) -> Modes:
    """At most `count` modes with the same total share. `offset` is λ₀."""
    if modes.shares.size <= count:
        return modes
    y, total = np.log1p(modes.eigenvalues / offset), modes.shares.sum()
    basis = [np.sqrt(modes.shares / total)]
    while len(basis) < count:
        vectors, following = np.array(basis), y * basis[-1]
        for _ in range(2):  # a second pass restores the orthogonality that rounding has lost
            following -= vectors.T @ (vectors @ following)
        if (length := np.linalg.norm(following)) < _EXHAUSTED * y[-1]:
            break
        basis.append(following / length)
    vectors = np.array(basis)
    nodes, eigenvectors = np.linalg.eigh((vectors * y) @ vectors.T)
    return Modes(offset * np.expm1(np.clip(nodes, y[0], y[-1])), total * eigenvectors[0] ** 2)


def _crossover(solver: SpectrumSolver) -> float:
    """λ₀ at the schedule's highest rate: the lesser of those at the start and in the steady state."""
    equations, highest = solver.equations, max(map(highest_factor, solver.segments))
    nu, states = solver.nu * highest, np.array([solver.start, solver.end_of_quench(highest)[1]])
    field = equations.field(*equations.variances(states))
    _, d, c = equations.averages(equations.L * field.square, field.signal)
    noise = sample_diffusion(nu, c, equations.algorithm.batch_size) / equations.bath.temperature
    return 1 / max(np.max(noise), np.max(np.abs(nu * d)) / equations.bath.k, 1 / equations.eigenvalues[-1])
