"""The paper that `help()` cites for this model's figures, and small studies that serve as their examples."""

from typing import Any

SOURCE = "Goldt & Seifert (2017)"
STUDIES: list[dict[str, Any]] = [
    {"kind": "single_weight", "algorithms": "hebbian", "nu": [1, 2]},
    {"kind": "single_weight", "algorithms": "hebbian", "nu": 1, "ramp": [1, 3]},
    {
        "kind": "single_weight",
        "algorithms": "hebbian",
        "nu": 1,
        "t": [0.2, 0.5],
        "simulate": {"trajectories": 100},
    },
]
