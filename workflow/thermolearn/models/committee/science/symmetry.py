"""The symmetry of a start, which the equations of motion keep for ever.

Entries of V and R that the symmetry maps onto each other form an orbit, and the solver holds one number an
orbit. So rounding never breaks the symmetry, and a cell has few unknowns however many units it has.
"""

import itertools
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np


class Orbits(NamedTuple):
    """A symmetry as compiled code reads it. The entries are those of the K × (K + M) matrix [V | R]."""

    place: np.ndarray  # the orbit of each entry; those of V come first
    entries: np.ndarray  # of each orbit: the row and the column of one entry, and the number of entries
    terms: np.ndarray  # of ⟨δ_i δ_j⟩, each once: the orbit of V_ij, fields a and b, and a signed count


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
        def kind(unit: int) -> tuple[bool, bool]:
            return seeded and unit < min(K, M), paired and K - 2 <= unit < K

        teachers = tuple(kind(n) if seeded else None for n in range(M))
        return cls(tuple(map(kind, range(K))), teachers, seeded)

    def loosened(self) -> "Symmetry":
        """With two units of each kind set apart.

        An entry involves at most two units. So every mode of the full equations has a copy that treats all
        the other units alike, and the Jacobian within this symmetry has every eigenvalue of the full one.
        """

        def apart(kinds: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple((kind, min(kinds[:unit].count(kind), 2)) for unit, kind in enumerate(kinds))

        return Symmetry(apart(self.students), apart(self.teachers), self.partners)

    @property
    def orbits(self) -> Orbits:
        return _orbits(self)

    def pack(self, V: np.ndarray, R: np.ndarray) -> np.ndarray:
        rows, columns, _ = self.orbits.entries.T
        return np.concatenate([V, R], axis=1)[rows, columns]

    def unpack(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """V and R, of one state or of a stack of states."""
        both, K = y[..., self.orbits.place], len(self.students)
        return both[..., :K], both[..., K:]


@lru_cache(maxsize=256)
def _orbits(symmetry: Symmetry) -> Orbits:
    K = len(symmetry.students)
    kinds = [("student", kind) for kind in symmetry.students] + [
        ("teacher", kind) for kind in symmetry.teachers
    ]
    students, fields = range(K), range(len(kinds))

    # Equal labels mark equal entries of the fields' covariance. Its pairs come in the order V, R, teachers.
    numbers: dict[Any, int] = {}
    label: dict[tuple[int, int], int] = {}
    pairs = sorted(
        itertools.combinations_with_replacement(fields, 2), key=lambda pair: (pair[0] >= K, pair[1] >= K)
    )
    for a, b in pairs:
        linked = a == b or (symmetry.partners and a < K and b == a + K)
        label[a, b] = label[b, a] = numbers.setdefault(
            (frozenset({kinds[a], kinds[b]}), linked), len(numbers)
        )

    place = np.array([[label[i, a] for a in fields] for i in students])
    _, first, sizes = np.unique(place, return_index=True, return_counts=True)
    entries = np.column_stack([*np.divmod(first, len(fields)), sizes])

    terms = []
    for orbit, (i, j, _) in enumerate(entries[entries[:, 1] < K].tolist()):
        counts: Counter[Any] = Counter()
        examples = {}
        for a, b in itertools.product(fields, repeat=2):
            orders = [(i, j, a, b), (i, j, b, a), (j, i, a, b), (j, i, b, a)]
            key = min(
                tuple(label[pair] for pair in itertools.combinations_with_replacement(o, 2)) for o in orders
            )
            counts[key] += 1 if (a < K) == (b < K) else -1
            examples[key] = a, b
        terms += [(orbit, *examples[key], count) for key, count in counts.items()]
    return Orbits(place, entries, np.array(terms))
