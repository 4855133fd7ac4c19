"""What Nadal & Parga claim. Information is in bits."""

from thermolearn.models.dual_perceptron.claims import domains, information, machines

CLAIMS = [*domains.CLAIMS, *information.CLAIMS, *machines.CLAIMS]
