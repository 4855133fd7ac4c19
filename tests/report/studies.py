"""Small studies for the tests of the report."""

# A user's own. Its figure has a logarithmic k of under two decades, and a rate that starts at 0.
OWN = {
    "description": "Does a margin help?",
    "algorithms": ["adatron", {"name": "margin", "formula": "z < 0.5", "label": r"$\kappa = 0.5$"}],
    "k": [3, 0.1, 0.3, 1],
    "nu": [0, 0.01, 0.1, 1, 4, 10],
    "flip": 0.05,
    "exact_heat": False,
    "style": {"cmap": "magma", "formats": "png"},
    "figures": ["efficiency_map"],
}
