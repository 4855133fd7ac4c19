# The default studies: both papers, and what this project adds to them. config/README.md explains every key.
# To ask your own question, pass a file with your own `studies` to --configfile.
results: results
seed: 1

studies:
  fig4:
    description: >-
      Learning curves of the three algorithms. The paper does not state k; 0.1 is this project's choice.
    k: 0.1
    nu: 1
    t: {from: 0, to: 30, points: 151}
    simulate: {n: 10000, runs: 5}
    figures: [error_course]
    reproduces: {error_course: "Goldt & Seifert, Fig. 4"}

  fig5:
    description: >-
      The final error against the learning rate. The paper does not state k; these values are this
      project's choice. The runs are short enough for runaway weights to stay within floating point.
    k: [0.01, 0.1, 1]
    nu: {from: 0, to: 6, points: 301}
    simulate: {n: 1000, runs: 8, k: [0.1, 1], nu: [0.5, 1, 2, 3, 4, 5], t: 40}
    figures: [final_error, efficiency_against_error, information_ratios]
    reproduces: {final_error: "Goldt & Seifert, Fig. 5"}

  fig6:
    description: >-
      The efficiency over stiffness and learning rate. The ranges of the axes are this project's choice.
    k: {from: 0.01, to: 100, points: 65, scale: log}
    nu: {from: 0.01, to: 100, points: 129, scale: log}
    figures: [efficiency_map]
    reproduces: {efficiency_map: "Goldt & Seifert, Fig. 6"}

  fig7:
    kind: phase_portrait
    description: AdaTron learning below, at and above the critical rate of a weak potential.
    k: 0.01
    nu: [2, 3, 4]
    reproduces: {phase_portrait: "Goldt & Seifert, Fig. 7"}

  finite_size:
    description: How single runs approach the theory as the network grows.
    k: 1
    nu: 1
    simulate: {n: [100, 300, 1000, 3000, 10000, 30000, 100000], runs: 30, t: 1}
    figures: [finite_size]

  ramps:
    description: Switching the rate on slowly doubles the efficiency.
    k: 1
    nu: 1
    ramp: [0, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000]
    figures: [final_efficiency]

  annealing:
    description: A falling rate, read at finite times, in theory and simulation.
    k: 0.01
    nu: 2
    anneal: [0, 0.5, 1]
    anneal_time: 5
    t: {from: 0, to: 40, points: 81}
    simulate: {n: 1000, runs: 8, t: [2, 5, 10, 20, 30, 40]}
    figures: [error_course, efficiency_course]

  both_bounds:
    description: The total heat grows with the network and with time; the excess heat does not.
    k: 1
    nu: 1
    t: {from: 0.1, to: 100, points: 31, scale: log}
    simulate: {n: [100, 1000], runs: 20}
    figures: [heat]

  closure_failure:
    description: >-
      Just below AdaTron's critical rate Q overshoots, and the Gaussian steady state of Appendix G
      gives a cost that breaks the second law.
    algorithms: adatron
    k: 0.001
    nu: 2.95
    t: {from: 1, to: 10000, points: 401, scale: log}
    figures: [second_law]

  readout:
    description: A neuron that fires at random, by eq. (3), learns less at the same cost.
    k: 1
    nu: {from: 0, to: 4, points: 81}
    stochastic_readout: true
    figures: [readout]
