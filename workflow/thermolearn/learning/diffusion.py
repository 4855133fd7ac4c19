"""The diffusion constant of a weight in online learning, D = θ + ν²⟨F²⟩/(2B), for every solver.

The bath at the temperature θ gives the first term. The second is the sampling noise: each step of 1/N pushes
the weight with the mean force of B random samples.
"""

from typing import Any

from thermolearn.core.jit import inner


@inner
def sample_diffusion(nu: Any, mean_square: Any, batch_size: Any) -> Any:
    """The sampling noise's part of D. `mean_square` is ⟨F²⟩, times a mode's eigenvalue where there is one."""
    return nu * nu * mean_square / (2 * batch_size)


@inner
def diffusion(temperature: Any, nu: Any, mean_square: Any, batch_size: Any) -> Any:
    """D, for numbers or arrays."""
    return temperature + sample_diffusion(nu, mean_square, batch_size)
