# Snakemake reads this profile unasked, and its keys override any other, so it stays short.
scheduler: greedy # the default solver stalls on thousands of jobs
rerun-incomplete: true
nolock: true # thermolearn locks the results folder itself, with a lock that dies with its process
rerun-triggers: [mtime, input] # code and parameters are in the files' names; a rule's wording must not recompute
