"""The paper that `help()` cites for this model's figures, and small studies that serve as their examples."""

from typing import Any

SOURCE = "Goldt & Seifert (2017)"
STUDIES: list[dict[str, Any]] = [
    {
        "kind": "classes",
        "algorithms": "perceptron",
        "classes": [2, 10],
        "k": 1,
        "nu": [1, 3, 10],
        "t": [0, 1, 3],
    },
]
