"""The committee's theory for N → ∞, and its simulation.

The theory is built up as `averages`, `symmetry`, `motion`, `flow`, `steady` and `heat`.
"""
