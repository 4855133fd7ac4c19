"""Simulations of the Langevin equation of online learning, for a finite number of weights.

`step` states the model, and `reference` is that step in plain NumPy. `block`, `gaussian` and `structured` are
fast methods with the same law, for ±1, Gaussian and structured inputs. `calls` runs them over grids.
"""
