"""The Langevin equation on stored samples, and what is measured on it."""
