"""The paper that `help()` cites for this model's figures, and a small study that serves as their example."""

from typing import Any

SOURCE = "Goldt & Seifert (2017)"
STUDIES: list[dict[str, Any]] = [
    {
        "kind": "training",
        "clusters": {"classes": 3, "n": 8, "rows": 90, "snr": 6},
        "algorithms": "softmax",
        "k": 1,
        "nu": [2, 8],
        "t": [0.5, 1],
    }
]
