"""The outputs that follow from the matrices Q and R, in the theory and in a simulated run alike.

The error and the information come from Gaussian averages of the two networks' outputs. The weights' entropy
and information are the Gaussian ones of `learning.gaussian`.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.simd import kernel
from thermolearn.core.sweep import Variable
from thermolearn.learning import statuses
from thermolearn.learning.gaussian import entropy_change_of_matrices, mutual_information_of_matrices
from thermolearn.models.committee.parameters import Setup, largest
from thermolearn.models.committee.science.averages import CODES, pair_averages

OF_TRUE_HEAT = {
    "excess_heat": Variable("true excess heat per weight, of linear regression only", "kT"),
    "nonadiabatic_entropy": Variable("its non-adiabatic entropy production", "nat"),
    "efficiency": Variable("its information gained over entropy change plus true excess heat"),
    "exact_status": Variable("solved, or why the true heat or its efficiency is missing"),
}
VARIABLES = {
    "Q": Variable("overlaps of the students", dims=("student", "other_student")),
    "R": Variable("overlaps of students and teachers", dims=("student", "teacher")),
    "v": Variable("weights of the student's second layer", dims=("student",)),
    "error": Variable("half the mean square difference of the clean outputs"),
    "specialisation": Variable("overlap with a student's own teacher, less that with another"),
    "information": Variable("Gaussian information of the two outputs' correlation", "nat"),
    "weight_information": Variable("information between students' and teachers' weights at one site", "nat"),
    "entropy_change": Variable("change in the entropy of the weights at one site", "nat"),
    **OF_TRUE_HEAT,
    "path_cost": Variable("least entropy change plus heat per site that the path takes", "nat"),
    "path_efficiency": Variable("information gained over the path cost"),
    "heat_rate": Variable("total heat per site and time, divided by N", "kT"),
    "excess_heat_closure": Variable("excess heat per site, in the Gaussian closure", "kT"),
    "nonadiabatic_entropy_closure": Variable("non-adiabatic entropy production in the closure", "nat"),
    "efficiency_closure": Variable("information gained over entropy change plus the closure's excess heat"),
    "heat": Variable("total heat per site since t = 0", "kT"),
    "relaxation_rate": Variable("slowest rate of relaxation to the steady state; negative at a saddle"),
    "phase": Variable("symmetric, specialised, paired, uneven, runaway or unknown"),
    "other_phase": Variable("the phase that a saddle leads to, or that of a second stable state"),
    "status": Variable(
        "steady, multistable, saddle, marginal, runaway, unconverged, learnt, or why a cost is undefined"
    ),
    "closure_ok": Variable("whether the Gaussian closure obeys the second law"),
}
_UNITS = {"student": "student", "other_student": "second student", "teacher": "teacher"}


def from_overlaps(
    setup: Setup,
    Q: np.ndarray,
    R: np.ndarray,
    v: np.ndarray,
    Q_start: np.ndarray,
    T: np.ndarray | None = None,
) -> dict[str, np.ndarray]:
    """The outputs for stacks of Q, R and v. NaN in a matrix gives NaN.

    T holds the teachers' overlaps, for a run in which rounding keeps them from being exactly orthonormal.
    """
    K, M = setup.students, setup.teachers
    c = np.zeros((len(Q), K + M, K + M))
    c[:, :K, :K], c[:, :K, K:], c[:, K:, :K], c[:, K:, K:] = Q, R, R.mT, np.eye(M) if T is None else T
    moments, layers = np.zeros((len(Q), 3)), np.full((len(Q), K + M), setup.teacher_weights, float)
    layers[:, :K] = v
    _output_moments(CODES[setup.activation], c, layers, K, moments)
    student, both, teacher = moments.T
    error = (student - 2 * both + teacher) / 2
    undefined = np.full(len(Q), np.nan)
    with np.errstate(all="ignore"):
        if setup.activation == "relu":  # centre the outputs
            means = layers * np.sqrt(np.diagonal(c, axis1=1, axis2=2) / (2 * math.pi))
            mean, target = means[:, :K].sum(axis=1), means[:, K:].sum(axis=1)
            student, both, teacher = student - mean**2, both - mean * target, teacher - target**2
        squared_correlation = np.where(
            R.any(axis=(1, 2)) & (student != 0), both**2 / (student * teacher), 0.0
        )
        return {
            "Q": Q,
            "R": R,
            "v": np.where(np.isnan(error)[:, None], np.nan, v),
            "error": error,
            "information": -np.log1p(-squared_correlation) / 2,
            "weight_information": mutual_information_of_matrices(Q, R) if setup.temperature else undefined,
            "entropy_change": entropy_change_of_matrices(Q, Q_start) if setup.has_equilibrium else undefined,
        }


@kernel
def _output_moments(activation: int, c: np.ndarray, layers: np.ndarray, K: int, moments: np.ndarray) -> None:
    """Add the means of s², s·t and t², where s is the student's output and t the teacher's."""
    for row in range(len(c)):
        for a in range(c.shape[1]):
            for b in range(0 if a < K else K, c.shape[1]):
                outputs = pair_averages(activation, c[row], a, b)[0]
                moments[row, (a >= K) + (b >= K)] += layers[row, a] * layers[row, b] * outputs


def padded(outputs: Mapping[str, Any], students: int, teachers: int) -> dict[str, Any]:
    """Fill the matrices up to this size with NaN, so that cells of several sizes can share a dataset."""
    grown = {}
    for name, shape in {"Q": (students, students), "R": (students, teachers), "v": (students,)}.items():
        stack = outputs[name].shape[: -len(shape)]
        grown[name] = np.full((*stack, *shape), np.nan)
        grown[name][tuple(map(slice, outputs[name].shape))] = outputs[name]
    return {**outputs, **grown}


def with_unit_numbers(dataset: xr.Dataset) -> xr.Dataset:
    """Number the units from 1, drop the padding that no cell needs, and put the variables in order.

    The true heat's variables are left out if no cell can have them.
    """
    if (
        "exact_status" in dataset
        and (dataset.exact_status.values == statuses.NOT_BUILT_FOR_HIDDEN_UNITS).all()
    ):
        dataset = dataset.drop_vars(
            [*OF_TRUE_HEAT, "cost", "other_cost", "slowest_cost", "other_efficiency"], errors="ignore"
        )
    students, teachers = largest(
        *(tuple(dataset[name].values.ravel().tolist()) for name in ("students", "teachers"))
    )
    sizes = dict(zip(_UNITS, (students, students, teachers), strict=True))
    order = [name for name in VARIABLES if name in dataset.data_vars]
    dataset = dataset[order + [name for name in dataset.data_vars if name not in order]]
    numbers = {
        dim: (
            dim,
            np.arange(1, size + 1),
            {"long_name": f"number of the {_UNITS[dim]}", "units": "1", "csv": "columns"},
        )
        for dim, size in sizes.items()
    }
    return dataset.isel({dim: slice(size) for dim, size in sizes.items()}).assign_coords(numbers)
