"""The papers' claims: datasets in, verdicts out."""
