"""The paper that `help()` cites for this model's figures, and small studies that serve as their examples."""

from typing import Any

SOURCE = "Goldt & Seifert (2017)"
STUDIES: list[dict[str, Any]] = [
    {"kind": "equal_error", "k": 0.1, "error": [0.25, 0.3, 0.35]},
    {"kind": "best_algorithm", "formula": "a", "search": {"a": [0, 5]}, "k": 1, "error": [0.3, 0.4]},
    {
        "kind": "best_schedule",
        "algorithms": "hebbian",
        "k": 1,
        "duration": [2, 4],
        "error": 0.4,
        "segments": 2,
    },
]
