"""All claims, paper by paper."""

from thermolearn.claims import duality, large_networks, small_and_batch

CLAIMS = (*small_and_batch.CLAIMS, *large_networks.CLAIMS, *duality.CLAIMS)
