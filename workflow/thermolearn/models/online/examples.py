"""The paper that `help()` cites for this model's figures, and small studies that serve as their examples."""

from typing import Any

SOURCE = "Goldt & Seifert (2017)"
STUDIES: list[dict[str, Any]] = [
    {"k": 1, "nu": [0.5, 1, 2], "stochastic_readout": True},
    {"algorithms": "hebbian", "k": [0.1, 0.3, 1, 3], "nu": [0.1, 0.3, 1, 3]},
    {"k": 1, "nu": [0.5, 1, 2], "drift": 0.1, "exact_heat": False},
    {"algorithms": "hebbian", "k": 1, "nu": 1, "t": [0.5, 1, 2], "simulate": {"n": [20, 80], "runs": 8}},
    {"algorithms": "hebbian", "k": 0, "temperature": 0, "Q0": 1, "nu": 1, "t": [1, 10, 100, 1000]},
    {"algorithms": "hebbian", "k": 1, "nu": [0.1, 1], "spectrum": [0.2, 1.8]},
    {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "t": [1, 2], "exact_heat": True},
    {"algorithms": "hebbian", "k": [0.1, 0.3, 1, 3], "nu": [0.1, 0.3, 1, 3], "exact_heat": True},
    {"kind": "phase_portrait", "k": 0.01, "nu": 2},
]
