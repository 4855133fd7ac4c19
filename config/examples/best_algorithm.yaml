# The most efficient algorithm: envs/run snakemake --cores all --configfile config/examples/best_algorithm.yaml
# Efficiencies and their ceiling are those of the Gaussian closure; see docs/optimal-learning.md.
studies:
  best_algorithm:
    kind: best_algorithm
    description: >-
      A straight line reaches the closure's ceiling of all quenches. Kinouchi and Caticha's modulation is shown for
      comparison only: it needs the overlap ρ, which no student knows.
    formula: "a + b * z"
    search:    # [low, high] for each parameter; add nu to search the rate too
      a: [0, 20]
      b: [-2, 2]
    nu: 1
    k: 0.1
    error: {from: 0.125, to: 0.475, points: 15}    # the long-time error that each algorithm must reach
