"""The call for the long-time state of batch learning: check the arguments, and solve each cell."""

import math
from typing import Any

import xarray as xr

from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import ALGORITHM, Algorithm, AlgorithmsLike
from thermolearn.learning.parameters import NU, TEMPERATURE, K
from thermolearn.learning.statuses import SolverError
from thermolearn.learning.teacher import FIELD_NOISE, FLIP
from thermolearn.models.batch.parameters import ALPHA, CONDITIONS, check_potential
from thermolearn.models.batch.science.equilibrium import Model, equilibrium
from thermolearn.models.batch.science.loss import loss_of
from thermolearn.models.batch.science.storage import OF_RANDOM_LABELS, with_storage

VARIABLES = {
    "Q": Variable("mean square weight"),
    "R": Variable("overlap of weights and teacher"),
    "student_overlap": Variable("overlap q of two students that have the same samples"),
    "error": Variable("generalisation error against the clean teacher"),
    "training_error": Variable("share of the stored labels that the student gets wrong"),
    "information": Variable("information between true and predicted label", "nat"),
    "weight_information": Variable("information between a weight and its teacher's", "nat"),
    "sample_information": Variable("information per weight about the samples: a slow ramp's cost", "nat"),
    "entropy_change": Variable("change in a weight's entropy", "nat"),
    "heat": Variable("total heat per weight of a quench", "kT"),
    "cost": Variable("entropy change plus heat of a quench, per weight", "nat"),
    "efficiency": Variable("efficiency (18) of a quench: information over cost"),
    "status": Variable("ok, replica_unstable, multistable, runaway or unconverged"),
}
OUTPUTS = (*VARIABLES, *OF_RANDOM_LABELS)


@takes(ALGORITHM, K, NU, ALPHA, *CONDITIONS, gives=VARIABLES)
def batch_equilibrium(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    alpha: Numbers,
    flip: Numbers = 0,
    field_noise: Numbers = 0,
    temperature: Numbers = 1,
) -> xr.Dataset:
    """The state in which learning from alpha·N stored samples ends, eq. (85), as N → ∞.

    It is the replica-symmetric Gibbs state of the algorithm's loss, so F must not read Q. Heat, cost and
    efficiency are those of a quench. With `flip=0.5` the labels are random, and the result also has
    `stored_information` and `storage_efficiency`. Sequences become dimensions. Equation numbers are those of
    Goldt & Seifert (2017).

    Examples
    --------
    >>> import thermolearn as tl
    >>> end = tl.batch_equilibrium("perceptron", k=1, nu=2, alpha=[2, 8])
    >>> end.error.values.round(3)
    array([0.368, 0.344])
    """
    algorithm = rereadable({ALGORITHM: algorithm})[ALGORITHM]
    ALGORITHM.check_names(algorithm, OUTPUTS)
    return with_storage(equilibria(algorithm, k, nu, alpha, flip, field_noise, temperature))


def equilibria(
    algorithm: Any, k: Any, nu: Any, alpha: Any, flip: Any, field_noise: Any, temperature: Any
) -> xr.Dataset:
    check_potential(ALGORITHM.axis(algorithm).values)
    given = {ALGORITHM: algorithm, K: k, NU: nu, ALPHA: alpha}
    given |= {FLIP: flip, FIELD_NOISE: field_noise, TEMPERATURE: temperature}
    return sweep(_cell, given, VARIABLES, once=True)


def _cell(algorithm: Algorithm, k: float, nu: float, temperature: float, **samples: float) -> dict[str, Any]:
    try:
        return equilibrium(Model(loss_of(algorithm), k / temperature, nu / temperature, **samples))
    except SolverError as error:
        return dict.fromkeys(VARIABLES, math.nan) | {"status": error.status}
