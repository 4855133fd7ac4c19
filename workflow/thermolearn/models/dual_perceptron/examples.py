"""The paper that `help()` cites for this model's figures, and small studies that serve as their examples."""

from typing import Any

SOURCE = "Nadal & Parga (1994)"
STUDIES: list[dict[str, Any]] = [
    {"kind": "dual_diagrams"},
    {"kind": "domains", "n": 2, "p": [2, 3, 4]},
    {"kind": "capacity", "n": 4, "alpha": [1, 2], "draws": 10},
    {"kind": "information", "n": 3, "alpha": [1, 2], "draws": 3, "audit": {"n": 4, "alpha": 1, "draws": 3}},
    {"kind": "decoding", "n": 4, "alpha": [1, 2], "draws": 3},
    {"kind": "infomax", "n": 2, "p": [2, 3], "starts": 2},
    {"kind": "correlated", "n": 4, "alpha": 2, "draws": 3},
    {"kind": "resources", "n": 4, "alpha": [1, 2], "draws": 3},
    {"kind": "storage", "n": 3, "alpha": [1, 2], "draws": 3},
    {"kind": "filters", "n": [3, 4], "alpha": 2},
    {"kind": "machines", "machine": "intervals", "p": [2, 3, 5], "draws": 3, "steps": 10},
]
