# Your own algorithm: envs/run snakemake --cores all --configfile config/examples/own_algorithm.yaml
# F is a formula in z (the student's field times the label), Q and named parameters.
studies:
  margin_map:
    description: A Perceptron that also learns from correct answers within a margin kappa.
    algorithms:
      - name: margin
        formula: "z < kappa"
        parameters:
          kappa: {from: -1, to: 4, points: 26}    # a list or a range makes a parameter an axis
    k: 0.1
    nu: {from: 0.03, to: 10, points: 31, scale: log}    # two long axes give a map
    figures: [efficiency_map, final_error, efficiency_against_error]

  margin_runs:
    description: Two formulas beside the Perceptron, in theory and simulation.
    algorithms:
      - perceptron
      - {name: margin, formula: "z < kappa", parameters: {kappa: 2}}    # a number is no axis
      - {name: bell, formula: "exp(-z**2 / (2*Q))"}
    k: 0.1
    nu: 1
    t: {from: 0, to: 20, points: 81}
    simulate: {n: 2000, runs: 10, t: [1, 2, 4, 7, 10, 15, 20]}
    figures: [error_course, efficiency_course]
