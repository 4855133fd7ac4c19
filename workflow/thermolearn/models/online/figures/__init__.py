"""Figures of online learning in large networks."""
