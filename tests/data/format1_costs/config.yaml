# The config that made results.zip, with commit d92fa25. The zip file leaves out cells/ and logs/.
studies:
  overlap:
    algorithms: [hebbian]
    k: 1
    nu: [0.2, 2]
    Q0: 1
    R0: [0, 0.3]
    t: [0, 1, 5]
    exact_heat: true
    stochastic_readout: true
    simulate: {n: 40, runs: 2}
    figures: []
  hidden: {kind: committee, activation: [erf, relu], students: [2, 3], k: 1, nu: [0.01, 1], pair_seed: [0, 0.1], t: [0, 2], figures: []}
  tuned: {kind: equal_error, algorithms: hebbian, k: 1, error: 0.35, simulate: {t: 10, n: 40}, figures: []}
  family: {kind: best_algorithm, formula: "z < kappa", search: {nu: [0.1, 3], kappa: [0, 1]}, k: 0.1, error: 0.3, figures: []}
  schedule: {kind: best_schedule, algorithms: hebbian, k: 1, duration: 2, error: 0.35, segments: 2, figures: []}
  bridge: {kind: bridge, algorithms: hebbian, k: 1, nu: 1, alpha: [1], t: [1], n: 20, runs: 2, figures: []}
  single: {kind: single_weight, nu: [1], figures: []}
