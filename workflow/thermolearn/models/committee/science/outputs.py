"""The quantities that follow from the matrices Q and R, in the theory and in a simulated run alike."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.lanes import kernel
from thermolearn.core.sweep import Variable
from thermolearn.models.committee.parameters import Setup, largest
from thermolearn.models.committee.science.averages import of_two

VARIABLES = {
    "Q": Variable("overlaps of the students", dims=("student", "other_student")),
    "R": Variable("overlaps of students and teachers", dims=("student", "teacher")),
    "error": Variable("half the mean square difference of the clean outputs"),
    "specialisation": Variable("overlap with a student's own teacher, less that with another"),
    "information": Variable("Gaussian information of the two outputs' correlation", "nat"),
    "weight_information": Variable("information between students' and teachers' weights at one site", "nat"),
    "entropy_change": Variable("change in the entropy of the weights at one site", "nat"),
    "excess_heat": Variable("excess heat per site, in the Gaussian closure", "kT"),
    "path_cost": Variable("least entropy change plus heat per site that the path takes", "nat"),
    "efficiency": Variable("information over entropy change plus excess heat"),
    "path_efficiency": Variable("information over the path cost"),
    "heat": Variable("total heat per site since t = 0", "kT"),
    "relaxation_rate": Variable("slowest rate of relaxation to the steady state; negative at a saddle"),
    "phase": Variable("symmetric, specialised, paired, uneven, runaway or unknown"),
    "other_phase": Variable("the phase that a saddle leads to, or that of a second stable state"),
    "status": Variable(
        "steady, multistable, saddle, marginal, runaway, unconverged, learnt, or why heat is undefined"
    ),
    "closure_ok": Variable("whether the Gaussian closure obeys the second law"),
}
_UNITS = {"student": "student", "other_student": "second student", "teacher": "teacher"}


def of_overlaps(
    setup: Setup, Q: np.ndarray, R: np.ndarray, Q_start: np.ndarray, T: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """For stacks of matrices. NaN in a matrix gives NaN. T has the teachers' overlaps, where rounded."""
    K, M = setup.students, setup.teachers
    c = np.zeros((len(Q), K + M, K + M))
    c[:, :K, :K], c[:, :K, K:], c[:, K:, :K], c[:, K:, K:] = Q, R, R.mT, np.eye(M) if T is None else T
    moments = np.zeros((len(Q), 3))
    _output_moments(setup.activation == "relu", c, K, moments)
    student, both, teacher = moments.T
    error = (student - 2 * both + teacher) / 2
    undefined = np.full(len(Q), np.nan)
    with np.errstate(all="ignore"):
        if setup.activation == "relu":  # centre the outputs
            mean = np.sqrt(np.diagonal(Q, axis1=1, axis2=2) / (2 * math.pi)).sum(axis=1)
            target = np.sqrt(np.diagonal(c, axis1=1, axis2=2)[:, K:] / (2 * math.pi)).sum(axis=1)
            student, both, teacher = student - mean**2, both - mean * target, teacher - target**2
        log_det_Q, log_det_V = _log_det(Q), _log_det(Q - R @ R.mT)
        return {
            "Q": Q,
            "R": R,
            "error": error,
            "information": -np.log1p(-(both**2) / (student * teacher)) / 2,
            "weight_information": (log_det_Q - log_det_V) / 2 if setup.temperature else undefined,
            "entropy_change": (log_det_Q - _log_det(Q_start)) / 2 if setup.has_equilibrium else undefined,
        }


def _log_det(matrices: np.ndarray) -> np.ndarray:
    sign, logarithm = np.linalg.slogdet(matrices)
    return np.where(sign > 0, logarithm, np.nan)


@kernel
def _output_moments(relu: bool, c: np.ndarray, K: int, moments: np.ndarray) -> None:
    """Add the means of s², s·t and t², where s is the student's output and t the teacher's."""
    for row in range(len(c)):
        for a in range(c.shape[1]):
            for b in range(0 if a < K else K, c.shape[1]):
                moments[row, (a >= K) + (b >= K)] += of_two(relu, c[row], a, b)[0]


def padded(outputs: Mapping[str, Any], students: int, teachers: int) -> dict[str, Any]:
    """With the matrices filled up to this size by NaN, so that cells of several sizes share a dataset."""
    grown = {}
    for name, shape in {"Q": (students, students), "R": (students, teachers)}.items():
        *stack, rows, columns = outputs[name].shape
        grown[name] = np.full((*stack, *shape), np.nan)
        grown[name][..., :rows, :columns] = outputs[name]
    return {**outputs, **grown}


def numbered(dataset: xr.Dataset) -> xr.Dataset:
    """With the units numbered from 1, no more padding than its own cells need, and the usual order."""
    students, teachers = largest(
        *(tuple(dataset[name].values.ravel().tolist()) for name in ("students", "teachers"))
    )
    sizes = dict(zip(_UNITS, (students, students, teachers), strict=True))
    order = [name for name in VARIABLES if name in dataset]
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
