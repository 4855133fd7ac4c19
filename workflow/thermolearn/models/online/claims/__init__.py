"""What Goldt & Seifert claim for online learning in large networks (Secs. VI and VII, Appendices E to G)."""

from thermolearn.models.online.claims import bounds, dynamics, efficiency, exact, inputs, noise_free

CLAIMS = [
    *dynamics.CLAIMS,
    *noise_free.CLAIMS,
    *inputs.CLAIMS,
    *efficiency.CLAIMS,
    *bounds.CLAIMS,
    *exact.CLAIMS,
]
