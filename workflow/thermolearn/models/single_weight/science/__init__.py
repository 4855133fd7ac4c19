"""The weight's potential, its Fokker–Planck equation and its trajectories."""
