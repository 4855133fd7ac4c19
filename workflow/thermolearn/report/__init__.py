"""Datasets, figures and verdicts in, one offline page out."""
