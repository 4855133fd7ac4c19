"""The paper that `help()` cites for this model's figures, and small studies that serve as their examples."""

from typing import Any

SOURCE = "Goldt & Seifert (2017)"
STUDIES: list[dict[str, Any]] = [
    {
        "kind": "batch",
        "algorithms": "hebbian",
        "k": 1,
        "nu": 2,
        "alpha": [1, 4],
        "t": [0.5, 1],
        "n": 30,
        "runs": 4,
    },
    {
        "kind": "batch",
        "algorithms": "hebbian",
        "k": 1,
        "nu": 2,
        "alpha": 4,
        "t": 1,
        "n": 30,
        "runs": 4,
        "dt": [0.05, 0.1],
    },
    {"kind": "batch", "algorithms": "perceptron", "k": 1, "nu": [1, 2, 3, 4], "alpha": [1, 2, 3, 4]},
    {"kind": "mean_force", "n": [4, 16, 64], "teachers": 20, "samples": 50},
]
