"""The committee's theory for N → ∞, and its simulation.

The theory is built up in the order `averages`, `quartets`, `symmetry`, `noise`, `motion`, `flow`, `path`,
`steady`, `regression` and `heat`; `tuning` compares cells at equal error.
`langevin` is the simulator, and `reference` its definition in plain NumPy. `stages` runs both over grids.
"""
