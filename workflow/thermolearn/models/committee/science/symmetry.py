"""The symmetry of a start, which the equations of motion preserve.

Entries of V and R that the symmetry maps onto each other form an orbit, and the solver holds one number an
orbit. So rounding never breaks the symmetry, and a symmetric cell has few unknowns however many units it has.
"""

import itertools
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np


class Orbits(NamedTuple):
    """A symmetry as compiled code reads it. The entries are those of the K × (K + M) matrix [V | R]."""

    orbit_of: np.ndarray  # the orbit of each entry; those of V come first
    entries: np.ndarray  # of each orbit: the row and the column of one entry, and the number of entries
    layer: np.ndarray  # the orbit of each weight of the second layer; these follow all the others


@dataclass(frozen=True)
class Symmetry:
    """Students of one kind may be permuted, and so may teachers. Kinds are any values that tell them apart.

    If `partners`, student i has teacher i for its own, and the two move together.
    """

    students: tuple[Any, ...]
    teachers: tuple[Any, ...]
    partners: bool

    @classmethod
    def of_start(cls, K: int, M: int, seeded: bool, paired: bool) -> "Symmetry":
        """The symmetry of K students and M teachers, with or without the plain seed R0 and pair_seed."""

        def kind(unit: int) -> tuple[bool, bool]:
            return seeded and unit < min(K, M), paired and K - 2 <= unit < K

        teachers = tuple(kind(n) if seeded else None for n in range(M))
        return cls(tuple(map(kind, range(K))), teachers, seeded)

    @classmethod
    def none(cls, K: int, M: int) -> "Symmetry":
        """Every unit differs from every other."""
        return cls(tuple(range(K)), tuple(range(M)), partners=False)

    def broken(self) -> "Symmetry":
        """The lower symmetry in which two units of each kind are told apart from the rest.

        An entry involves at most two units. So every mode of the full equations has a copy that treats all
        the other units alike, and the Jacobian within this symmetry has every eigenvalue of the full one.
        """

        def apart(kinds: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple((kind, min(kinds[:unit].count(kind), 2)) for unit, kind in enumerate(kinds))

        students, teachers = apart(self.students), apart(self.teachers)
        if len(set(students)) + len(set(teachers)) == len(students) + len(teachers):
            return Symmetry.none(len(students), len(teachers))
        return Symmetry(students, teachers, self.partners)

    @property
    def labels(self) -> np.ndarray:
        """A number for each pair of fields, which is the same for pairs that the symmetry exchanges."""
        return _labels(self)

    @property
    def orbits(self) -> Orbits:
        return _orbits(self)


@lru_cache(maxsize=256)
def _labels(symmetry: Symmetry) -> np.ndarray:
    """The pairs are numbered in the order V, R, teachers."""
    K = len(symmetry.students)
    kinds = [
        *(("student", one) for one in symmetry.students),
        *(("teacher", one) for one in symmetry.teachers),
    ]
    numbers: dict[Any, int] = {}
    labels = np.empty((len(kinds), len(kinds)), np.int64)
    pairs = itertools.combinations_with_replacement(range(len(kinds)), 2)
    for a, b in sorted(pairs, key=lambda pair: (pair[0] >= K, pair[1] >= K)):
        linked = a == b or (symmetry.partners and a < K and b == a + K)
        key = frozenset({kinds[a], kinds[b]}), linked
        labels[a, b] = labels[b, a] = numbers.setdefault(key, len(numbers))
    return labels


@lru_cache(maxsize=256)
def _orbits(symmetry: Symmetry) -> Orbits:
    orbit_of = symmetry.labels[: len(symmetry.students)]
    _, first, sizes = np.unique(orbit_of, return_index=True, return_counts=True)
    entries = np.column_stack([*np.divmod(first, orbit_of.shape[1]), sizes])
    return Orbits(orbit_of, entries, len(entries) + np.unique(orbit_of.diagonal(), return_inverse=True)[1])
