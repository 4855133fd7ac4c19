"""Simulations of the Langevin dynamics."""
