"""The studies of the dual perceptron."""

from thermolearn.models.dual_perceptron.study.domains import Capacity, Diagrams, Domains, Machines
from thermolearn.models.dual_perceptron.study.information import (
    Correlated,
    Decoding,
    Infomax,
    Information,
    Resources,
)
from thermolearn.models.dual_perceptron.study.patterns import OwnPatterns

KINDS = (
    Diagrams,
    Domains,
    Capacity,
    Machines,
    Information,
    Decoding,
    Infomax,
    Correlated,
    Resources,
    OwnPatterns,
)
