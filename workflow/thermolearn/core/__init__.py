"""What any computation over a grid needs: parameters, sweeps, seeds, errors, compilation, fingerprints."""
