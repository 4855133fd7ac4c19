"""What Nadal & Parga claim. Information is in bits."""

from thermolearn.models.dual_perceptron.claims import domains, information, machines
from thermolearn.models.dual_perceptron.claims.paper import PAPER
from thermolearn.study.claims import Claim

_UNTESTED = [
    Claim(
        "stored_information",
        PAPER,
        "Sec. 2.4",
        "Above α_c, c(α) remains the most information that the couplings can store.",
        "quoted from the literature",
        "none",
        note="outside the model: it needs a decoder of the whole set of "
        "labels, and only the bound is computed",
    ),
    Claim(
        "translation_invariant_capacity",
        PAPER,
        "Sec. 3.2, eq. (23)",
        "Translation-invariant couplings have a smaller capacity.",
        "smaller, value unknown",
        "none",
        note="the study `correlated` measures their information, not their capacity",
    ),
]

CLAIMS = [*domains.CLAIMS, *information.CLAIMS, *machines.CLAIMS, *_UNTESTED]
