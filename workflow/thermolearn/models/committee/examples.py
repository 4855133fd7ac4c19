"""For `help()` on the figures: their paper, and small studies that draw them all."""

from typing import Any

SOURCE = "Goldt & Seifert (2017)"
STUDIES: list[dict[str, Any]] = [
    {"kind": "committee", "k": 0.01, "nu": [0.3, 1], "temperature": 0.01, "t": [20, 150, 500]},
    {"kind": "committee", "k": 0.01, "nu": [0.8, 1], "temperature": 0.01, "R0": [0, 0.01]},
    {"kind": "committee", "k": [0.01, 0.1], "nu": [0.3, 1], "temperature": 0.01, "figures": "phase_diagram"},
]
