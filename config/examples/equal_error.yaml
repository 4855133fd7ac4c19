# Algorithms at equal error: envs/run snakemake --cores all --configfile config/examples/equal_error.yaml
style: {width: 3.4, font_size: 8}    # one column of a journal

studies:
  equal_error:
    kind: equal_error
    description: >-
      A margin perceptron beside the built-in algorithms, each with its rate tuned to the same error. A wide
      margin comes close to Hebbian learning.
    algorithms:
      - hebbian
      - perceptron
      - adatron
      - name: margin
        formula: "z < kappa"
        parameters: {kappa: [1, 3]}
        parameter_labels: {kappa: '$\kappa$'}
    k: 0.1
    error: {from: 0.15, to: 0.45, points: 121}    # the long-time error that each algorithm must reach
    simulate: {n: 500, runs: 8, t: 60, error: [0.25, 0.32, 0.4]}
