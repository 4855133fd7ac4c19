# Up to ten million weights: envs/run snakemake --cores all --configfile config/examples/gaussian_inputs.yaml
# With Gaussian inputs a step's cost does not depend on n. The large-n limit is that of the paper's ±1 inputs.
studies:
  gaussian_inputs:
    description: The spread between runs falls as 1/√N over five decades.
    k: 1
    nu: 1
    simulate:
      inputs: gaussian
      n: {from: 100, to: 1e7, points: 6, scale: log}
      runs: 12
      t: 0.5    # a run has n·t steps
    exact_heat: false    # the figure shows no cost
    figures: [finite_size]
