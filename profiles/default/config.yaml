# Snakemake reads this profile unasked, and its keys override any other, so it stays short.
scheduler: greedy # the default solver stalls on thousands of jobs
rerun-incomplete: true
nolock: true # thermolearn locks the results folder itself, with a lock that dies with its process
# Code, parameters and inputs are in the files' names and manifests, so a rule's wording must not recompute.
# The list cannot be empty, and mtime has no effect on ancient inputs.
rerun-triggers: [mtime]
