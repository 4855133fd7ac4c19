"""The excess heat of the true steady state, without the Gaussian closure. docs/exact-heat.md has the method."""
