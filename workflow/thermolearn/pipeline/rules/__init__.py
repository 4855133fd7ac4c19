"""What the Snakefile calls, the worker processes, and the adapter that reads the state of Snakemake."""
