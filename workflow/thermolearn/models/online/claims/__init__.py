"""What Goldt & Seifert claim for online learning in large networks (Secs. VI and VII, Appendices E to G)."""

from thermolearn.models.online.claims import bounds, dynamics, efficiency, noise_free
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
        ("non_uniform_inputs", "Hebbian learning fails for non-uniform inputs.", "inputs are uniform"),
    )
]

CLAIMS = [*dynamics.CLAIMS, *noise_free.CLAIMS, *efficiency.CLAIMS, *bounds.CLAIMS, *_UNTESTED]
