# The most efficient algorithm: envs/run snakemake --cores all --configfile config/examples/best_algorithm.yaml
studies:
  best_algorithm:
    kind: best_algorithm
    description: >-
      The best straight line is barely more efficient than Hebbian learning. Kinouchi and Caticha's modulation is
      shown for comparison only: it needs the overlap ρ, which no student knows.
    formula: "a + b * z"
    search:    # [low, high] for each parameter; add nu to search the rate too
      a: [0, 2]
      b: [-0.2, 0.2]
    nu: 1
    k: 0.1
    error: {from: 0.15, to: 0.45, points: 7}    # the long-time error that each algorithm must reach
    measure: exact    # the true efficiency; or closure, or path
