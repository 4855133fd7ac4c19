"""The paper that `help()` cites for this model's figures, and small studies that serve as their examples."""

from typing import Any

SOURCE = "Goldt & Seifert (2017)"
STUDIES: list[dict[str, Any]] = [
    {"kind": "committee", "k": 0.01, "nu": [0.3, 1], "temperature": 0.01, "t": [20, 150, 500]},
    {"kind": "committee", "k": 0.01, "nu": [0.8, 1], "temperature": 0.01, "R0": [0, 0.01]},
    {"kind": "committee", "k": [0.01, 0.1], "nu": [0.3, 1], "temperature": 0.01, "figures": "phase_diagram"},
    {"kind": "committee", "activation": "linear", "students": 1, "teachers": 1, "k": 0.1, "nu": [0.3, 1]},
    {
        "kind": "committee_equal_error",
        "students": [1, 2],
        "teachers": 1,
        "k": 0.1,
        "error": 0.05,
        "temperature": 0.01,
    },
]
