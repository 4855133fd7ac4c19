"""Structured inputs: a spectrum of eigenvalues, or the rows of a data set."""
