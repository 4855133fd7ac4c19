"""The potential Φ of one cell at one rate: in closed form where there is one, and else as a least action."""

import math
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from thermolearn.core.compile_cache import compiling_meanwhile
from thermolearn.learning.algorithm import ALGORITHM, AlgorithmsLike
from thermolearn.learning.least_action.descent import compile_descent
from thermolearn.learning.least_action.hamiltonian import Hamiltonian
from thermolearn.learning.least_action.potential import Learner
from thermolearn.learning.least_action.production import LeastActionPotential, SteadyPotential
from thermolearn.models.online.exact.hamiltonian import evaluate, kick_address
from thermolearn.models.online.exact.hebbian import HebbianPotential
from thermolearn.models.online.exact.model import MODEL, MODEL_SIZE
from thermolearn.models.online.exact.quadrature import link_knots
from thermolearn.models.online.inputs.spectrum import Modes
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import compile_algorithm

ISOTROPIC = Modes(np.ones(1), np.ones(1))


def has_closed_form(setup: Setup) -> bool:
    return setup.algorithm.builtin == "hebbian" and not setup.teacher.drift


def steady_potential(setup: Setup, nu: float, modes: Modes, steady: np.ndarray) -> SteadyPotential:
    """Φ of the setup while its rate is `nu`, at which `steady` is its fixed point."""
    if has_closed_form(setup) or nu == 0:
        return HebbianPotential(setup, nu, modes, steady)
    return LeastActionPotential(learner_of(setup, nu, modes), steady)


def learner_of(setup: Setup, nu: float, modes: Modes = ISOTROPIC) -> Learner:
    """The Hamiltonian of the setup while its rate is `nu`."""
    algorithm, teacher, count = compile_algorithm(setup), setup.teacher, modes.shares.size
    if setup.algorithm.reads_Q:
        link_knots()
    data = np.concatenate([np.zeros(MODEL_SIZE), algorithm.constants])
    model = data[:MODEL_SIZE].view(MODEL)[0]
    model["kick"], model["address"] = kick_address(algorithm.method), algorithm.address
    model["reads_Q"], model["knot_count"] = setup.algorithm.reads_Q, algorithm.knots.size
    model["knots"][: algorithm.knots.size] = algorithm.knots
    model["k"], model["unit"] = setup.k, math.sqrt(setup.temperature / setup.k)
    model["nu"], model["batch_size"], model["L"] = nu, setup.batch_size, modes.moment(1)
    model["flip"], model["field_noise"], model["drift"] = teacher.flip, teacher.field_noise, teacher.drift
    model["eigenvalues"][:count], model["shares"][:count] = modes
    is_overlap = np.arange(2 * count + bool(teacher.drift)) % 2 == 1
    return Learner(Hamiltonian.of(evaluate, data), is_overlap, setup.k)


def compile_solver() -> None:
    """Compile the parts of the least action that all algorithms need."""
    compile_descent()
    Hamiltonian.of(evaluate, np.zeros(0))


def compiling_solver(algorithms: AlgorithmsLike) -> AbstractContextManager[None]:
    """Within the block, the solver is compiled on another core if these algorithms will need that."""
    if all(one.builtin == "hebbian" for one in ALGORITHM.axis(algorithms).values):
        return nullcontext()
    return compiling_meanwhile(compile_solver, compile_descent.__module__, evaluate.__module__)
