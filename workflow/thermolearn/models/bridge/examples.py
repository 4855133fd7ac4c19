"""The paper that `help()` cites for this model's figures, and small studies that serve as their examples."""

from typing import Any

SOURCE = "Goldt & Seifert (2017)"
STUDIES: list[dict[str, Any]] = [
    {"kind": "bridge", "algorithms": "hebbian", "k": 1, "nu": 2, "alpha": [1, 4], "t": 1, "n": 30, "runs": 4},
]
