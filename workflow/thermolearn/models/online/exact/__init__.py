"""The excess heat of the true steady state, without the Gaussian closure. See docs/exact-heat.md."""
