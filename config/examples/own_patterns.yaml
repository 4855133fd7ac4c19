# Your own patterns: envs/run snakemake --cores all --configfile config/examples/own_patterns.yaml
studies:
  own_patterns:
    kind: patterns
    description: Twelve made-up patterns of three entries, in two classes.
    file: own_patterns.csv    # or .xlsx, .mat, .npy and others; relative to this file
    label: class              # a column of two classes, by name or position; leave it out if there is none
    threshold: zero           # or learnable
