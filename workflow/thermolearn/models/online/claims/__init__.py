"""What Goldt & Seifert claim for online learning in large networks (Secs. VI and VII, Appendices E to G)."""

from thermolearn.models.online.claims import bounds, dynamics, efficiency
from thermolearn.models.online.claims.paper import PAPER
from thermolearn.study.claims import Claim

_UNTESTED = [
    Claim(
        name,
        PAPER,
        "Sec. VII.2",
        statement,
        "quoted from the literature",
        "none",
        note=f"outside the model: {why}",
    )
    for name, statement, why in (
        (
            "noise_free_decay",
            "Without noise the Perceptron's error decays more slowly than Hebb's.",
            "k = 0, no noise",
        ),
        ("non_uniform_inputs", "Hebbian learning fails for non-uniform inputs.", "inputs are uniform"),
        ("annealed_perceptron", "Annealing improves the noise-free Perceptron.", "k = 0, no noise"),
    )
]

CLAIMS = [*dynamics.CLAIMS, *efficiency.CLAIMS, *bounds.CLAIMS, *_UNTESTED]
