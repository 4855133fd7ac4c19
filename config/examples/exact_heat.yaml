# The true heat beside the closure: envs/run snakemake --cores all --configfile config/examples/exact_heat.yaml
# The map has 25,000 cells, and takes minutes of CPU time. docs/costs.md explains the two efficiencies.
studies:
  fine_exact_map:
    description: The default run's Fig. 6 on a grid that is twice as fine each way.
    k: {from: 0.01, to: 100, points: 65, scale: log}
    nu: {from: 0.01, to: 100, points: 129, scale: log}
    figures: [exact_map]

  exact_ramps:
    description: The two efficiencies approach each other as the ramp gets slower.
    k: 1
    nu: 3
    ramp: [0, 0.3, 1, 3, 10, 30, 100, 1000]
    figures: [exact_efficiency]

  exact_noisy_labels:
    description: With flipped labels AdaTron's true efficiency passes 2/π², the ceiling of the closure.
    algorithms: adatron
    k: 0.1
    nu: {from: 0.1, to: 2.6, points: 51}
    flip: [0, 0.05, 0.1]
    figures: [exact_efficiency]
