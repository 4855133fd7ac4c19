"""Figures of the committee machine."""
