"""A model that the package knows nothing of: one folder, and one line in the Snakefile beside it."""
