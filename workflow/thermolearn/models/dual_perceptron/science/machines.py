"""Any parametrised classifier A(J, ξ) and its dual (Appendix A.1), and five examples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import Count
from thermolearn.models.dual_perceptron.science.arrangement import domains
from thermolearn.models.dual_perceptron.science.geometry import real_array

SAMPLES = 20_000  # random couplings with which domains are counted, if a machine has no exact count


@dataclass(frozen=True)
class Machine:
    """A classifier with `parameters` couplings J and `inputs` entries in a pattern ξ, all standard normal.

    Parameters
    ----------
    classify : a function of couplings and patterns
        It maps arrays (k, parameters) and (p, inputs) to (k, p) outputs, true or positive for class 1.
    parameters : a whole number from 1 to 1,000
        The number of couplings.
    inputs : a whole number from 1 to 1,000
        The number of entries in a pattern.
    count : a function of patterns, or None
        The exact number of domains. Without it they are counted by sampling J, which gives a lower bound.
    vc_dimension : a whole number, or None
        Give it only if it is proved.

    Returns
    -------
    Machine
        For `growth`. Its `encode` is the dual machine.

    Examples
    --------
    >>> import thermolearn as tl
    >>> half_lines = tl.duality.Machine(lambda J, xi: xi.T > J, parameters=1, inputs=1)
    >>> half_lines.encode(patterns=[[0], [1]], couplings=[[0.5]]).tolist()
    [[-1, 1]]
    """

    classify: Callable[[np.ndarray, np.ndarray], np.ndarray]
    parameters: int
    inputs: int
    count: Callable[[np.ndarray], int] | None = None
    vc_dimension: int | None = None

    def __post_init__(self) -> None:
        if not callable(self.classify):
            raise InputError(f"classify = {shown(self.classify)} is no function of couplings and patterns.")
        for name in ("parameters", "inputs", "vc_dimension")[: 2 + (self.vc_dimension is not None)]:
            object.__setattr__(self, name, Count(name, name, low=1, high=1000).check(getattr(self, name)))

    def encode(self, patterns: ArrayLike, couplings: ArrayLike) -> np.ndarray:
        """The dual machine A*(Ξ, J): the code of ±1 for each row J of `couplings`.

        Parameters
        ----------
        patterns : a (p, inputs) array
            One pattern a row.
        couplings : a (k, parameters) array
            One vector J a row.

        Returns
        -------
        numpy.ndarray
            The outputs ±1, of the shape (k, p).

        Examples
        --------
        >>> import thermolearn as tl
        >>> half_lines = tl.duality.Machine(lambda J, xi: xi.T > J, parameters=1, inputs=1)
        >>> half_lines.encode([[0], [1]], [[-1], [0.5]]).tolist()
        [[1, 1], [-1, 1]]
        """
        patterns, couplings = real_array("patterns", patterns), real_array("couplings", couplings)
        if patterns.shape[1:] != (self.inputs,) or couplings.shape[1:] != (self.parameters,):
            raise InputError(
                f"patterns and couplings have the shapes {patterns.shape} and {couplings.shape}. "
                f"Give (p, {self.inputs}) and (k, {self.parameters})."
            )
        outputs, shape = np.asarray(self.classify(couplings, patterns)), (len(couplings), len(patterns))
        if outputs.shape != shape:
            raise InputError(f"classify returned the shape {outputs.shape}. Return (k, p), here {shape}.")
        return np.where(outputs > 0, 1, -1)

    def counter(self, rng: np.random.Generator) -> Callable[[np.ndarray], int]:
        """Δ(Ξ) as a function of up to 60 patterns."""
        if self.count:
            return self.count
        couplings = rng.standard_normal((SAMPLES, self.parameters))
        return lambda patterns: _count_distinct(_masks(self.encode(patterns, couplings) > 0))


def _masks(outputs: np.ndarray) -> np.ndarray:
    """Each row of outputs as the bits of one integer."""
    return outputs @ (1 << np.arange(outputs.shape[-1], dtype=np.int64))


def _count_distinct(masks: np.ndarray) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(masks, axis=None))))


def _in_box(couplings: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    """Each pair of couplings gives the ends of an interval for one input."""
    first, second = couplings[:, None, ::2], couplings[:, None, 1::2]
    return ((patterns - first) * (patterns - second) < 0).all(axis=2)


def _count_boxes(patterns: np.ndarray) -> int:
    """A box holds the patterns that lie in an interval along each input, so intersect all intervals."""
    masks = np.array([-1])
    for x in patterns.T:
        below = np.append(0, _masks(x <= x[:, None]))
        masks = (masks[:, None] & np.unique(below[:, None] ^ below)).ravel()
    return _count_distinct(masks)


def _majority(couplings: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    """Three zero-threshold units with two inputs each."""
    fields = np.einsum("kuj,puj->kpu", couplings.reshape(-1, 3, 2), patterns.reshape(-1, 3, 2))
    return (fields > 0).sum(axis=2) >= 2


def _count_majorities(patterns: np.ndarray) -> int:
    """A unit's domains are sectors of its plane. The votes are taken for every choice of three sectors."""
    normals = np.arctan2(patterns[:, 1::2], patterns[:, ::2]).T
    edges = np.sort(np.hstack([normals + np.pi / 2, normals - np.pi / 2]) % (2 * np.pi))
    middles = edges + np.diff(edges, append=edges[:, :1] + 2 * np.pi) / 2
    a, b, c = _masks(np.cos(middles[:, :, None] - normals[:, None]) > 0)
    a = a[:, None]
    return _count_distinct((a & b)[..., None] | ((a | b)[..., None] & c))


MACHINES = {
    "intervals": Machine(_in_box, 2, 1, _count_boxes, 2),
    "rectangles": Machine(_in_box, 4, 2, _count_boxes, 4),
    "fixed_threshold": Machine(lambda J, xi: J @ xi.T > 1, 3, 3, lambda xi: len(domains(xi, "fixed")), 3),
    "learnable_threshold": Machine(
        lambda J, xi: J[:, :3] @ xi.T > J[:, 3:], 4, 3, lambda xi: len(domains(xi, "learnable")), 4
    ),
    "committee": Machine(_majority, 6, 6, _count_majorities),
}
