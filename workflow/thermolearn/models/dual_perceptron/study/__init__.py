"""The studies of the dual perceptron."""

from thermolearn.models.dual_perceptron.study.content import Filters, Storage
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
    Storage,
    Machines,
    Information,
    Decoding,
    Infomax,
    Correlated,
    Filters,
    Resources,
    OwnPatterns,
)
