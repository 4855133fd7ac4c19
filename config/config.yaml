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
    exact_heat: false    # the figure shows no cost
    figures: [error_course]
    reproduces: {error_course: "Goldt & Seifert, Fig. 4"}

  fig5:
    description: >-
      The final error against the learning rate. The paper does not state k; these values are this
      project's choice.
    k: [0.01, 0.1, 1]
    nu: {from: 0, to: 6, points: 301}
    simulate: {n: 1000, runs: 8, k: [0.1, 1], nu: [0.5, 1, 2, 3, 3.5, 4], t: 40}
    figures: [final_error, efficiency_against_error, information_ratios]
    reproduces: {final_error: "Goldt & Seifert, Fig. 5"}

  fig6:
    description: >-
      The efficiency over stiffness and learning rate, by the paper's Gaussian closure and with the true
      excess heat. The ranges of the axes are this project's choice.
    k: {from: 0.01, to: 100, points: 33, scale: log}
    nu: {from: 0.01, to: 100, points: 65, scale: log}
    figures: [efficiency_map, exact_map]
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
    # A run costs N², so many runs of moderate size fix the exponents best.
    simulate: {n: [100, 300, 1000, 3000, 10000], runs: 120, t: 1}
    exact_heat: false
    figures: [finite_size]

  ramps:
    description: Switching the rate on slowly more than doubles the efficiency.
    k: 1
    nu: 1
    ramp: [0, 0.1, 0.3, 1, 2, 3, 5, 10, 20, 50, 200, 1000]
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

  noise_free:
    description: >-
      The textbook case, with neither noise nor decay: the error falls as a power of the number of examples
      a weight. A falling rate helps the Perceptron, and slows the other two.
    k: 0
    temperature: 0
    Q0: 1
    nu: 1
    anneal: [0, 1]
    anneal_time: 5
    t: {from: 0.1, to: 1e8, points: 91, scale: log}
    simulate: {n: 300, runs: 8, t: [0.1, 1, 10, 100, 1000]}
    exact_heat: false
    figures: [learning_curves]

  both_bounds:
    description: The total heat grows with the network and with time; the excess heat does not.
    k: 1
    nu: 1
    t: [0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100]
    simulate: {n: [100, 1000], runs: 20}
    figures: [heat]

  closure_failure:
    description: >-
      Just below AdaTron's critical rate Q overshoots, and the Gaussian steady state of Appendix G
      gives a cost that breaks the second law. The true excess heat keeps it.
    algorithms: adatron
    k: 0.001
    nu: 2.95
    t: {from: 0.01, to: 10000, points: 145, scale: log}
    figures: [exact_cost]

  readout:
    description: A neuron that fires at random, by eq. (3), learns less at the same cost.
    k: 1
    nu: {from: 0, to: 4, points: 81}
    stochastic_readout: true
    figures: [readout]

  structured_inputs:
    description: >-
      If a tenth of the directions carries most of the inputs' variance, the label can hold more
      information than the mean weight, and the efficiency can exceed 1. This lies outside the paper's
      assumptions, and does not refute it.
    spectrum: [0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 9.1]
    k: 1
    nu: {from: 0.01, to: 10, points: 19, scale: log}
    figures: [information_bound]

  non_uniform_inputs:
    description: With inputs of unequal variances Hebbian learning stalls, while the Perceptron goes on.
    algorithms: [hebbian, perceptron]
    spectrum: [0.2, 1.8]
    k: 0
    temperature: 0
    Q0: 1
    nu: 1
    t: {from: 0.1, to: 1e6, points: 36, scale: log}
    simulate: {n: 400, runs: 8, t: [0.1, 1, 10, 100, 1000]}
    exact_heat: false
    figures: [learning_curves]

  schematics:
    kind: schematics
    description: The neuron, and how it learns a rule from a teacher.
    reproduces: {neuron: "Goldt & Seifert, Fig. 1", learning: "Goldt & Seifert, Fig. 2"}

  single_weight:
    kind: single_weight
    description: Efficiency and error of a single weight, long after the learning rate is switched on.
    nu: {from: 0.1, to: 10, points: 100}
    reproduces: {efficiency: "Goldt & Seifert, Fig. 3"}

  single_weight_ramps:
    kind: single_weight
    description: A slow and strong Hebbian ramp brings the efficiency of a single weight close to 1.
    algorithms: [hebbian]
    nu: [1, 2, 4]
    ramp: {from: 0.1, to: 1e4, points: 11, scale: log}
    figures: [ramps]

  single_weight_course:
    kind: single_weight
    description: The bounds on a single weight at all times, and the fluctuation theorem for its trajectories.
    nu: 1
    ramp: [0, 2]
    t: {from: 0, to: 3, points: 61}
    simulate: {trajectories: 10000, dt: 0.001}
    figures: [chain, second_law, fluctuations]

  mean_force:
    kind: mean_force
    description: The mean learning force on a weight falls as one over the square root of their number.
    n: {from: 1, to: 4096, points: 13, scale: log}

  batch:
    kind: batch
    description: Learning from a stored set of samples obeys the same bound, and has no housekeeping heat.
    k: 1
    nu: 2
    alpha: [0.5, 1, 2, 4, 8, 16]
    t: [0, 0.2, 0.4, 0.7, 1, 1.5, 2, 3, 4]
    n: 300
    runs: 6
    convergence: {dt: [0.02, 0.05, 0.1, 0.2, 0.4], n: 200, runs: 60}

  bridge:  # the same k, nu, alpha, t, n and runs as `batch`, whose runs it reuses
    kind: bridge
    description: Data, time and dissipation set one bound on the cost of learning, and real learners lie above it.
    k: 1
    nu: 2
    alpha: [0.5, 1, 2, 4, 8, 16]
    t: [0, 0.2, 0.4, 0.7, 1, 1.5, 2, 3, 4]
    n: 300
    runs: 6

  committee_phases:
    kind: committee
    description: Hidden units specialise within a window of learning rates, and only at a low temperature.
    activation: [erf, relu]
    students: [2, 3]
    teachers: matched
    temperature: [0.01, 1]
    k: {from: 3e-4, to: 1, points: 8, scale: log}
    nu: {from: 0.05, to: 50, points: 13, scale: log}
    figures: [phase_diagram]

  committee_escape:
    kind: committee
    description: A committee pays twice, to reach its plateau and to leave it. A larger one leaves later, by ln N.
    activation: relu
    k: 0.01
    nu: 0.5
    temperature: 0.01
    R0: [0.017, 0.034, 0.067]    # 0.67/√n, the median specialisation of a random start
    t: {from: 0, to: 105, points: 106}
    simulate: {n: [100, 400, 1600], runs: 12, R0: 0, t: {from: 0, to: 105, points: 16}}
    figures: [cost_course]

  committee_onset:
    kind: committee
    description: Two units begin to specialise at almost no dissipation. Three jump, with hysteresis.
    students: [2, 3]
    teachers: matched
    k: 0.01
    nu: {from: 0.33, to: 0.66, points: 23}
    temperature: 0.01
    R0: [0, 0.9]
    start: plain
    figures: [cost_of_specialising]

  many_classes:
    kind: classes
    description: More classes are learnt less efficiently, and weak Hebbian learning is no longer the best.
    algorithms: [hebbian, perceptron]
    classes: [2, 3, 10, 100]
    k: 0.1
    nu: {from: 0.1, to: 30, points: 11, scale: log}

  many_classes_course:
    kind: classes
    description: Perceptrons learn a teacher's classes, in theory and in simulated runs.
    algorithms: perceptron
    classes: [3, 10]
    k: 1
    nu: 5
    t: {from: 0, to: 3, points: 31}
    simulate: {n: 300, runs: 4, t: [0, 0.5, 1, 2, 3]}
    figures: [class_course]

  training:
    kind: training
    description: >-
      A data set with its own labels and a test set, here four Gaussian clusters.
    clusters: {classes: 4, n: 24, rows: 240, snr: 9}
    k: 1
    nu: [3, 6, 12]
    t: [0, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.8, 1]
    runs: 20

  dual_diagrams:
    kind: dual_diagrams
    description: A perceptron and its dual share one formula and one partition of the couplings into domains.
    reproduces:
      perceptrons: "Nadal & Parga, Fig. 1"
      partition: "Nadal & Parga, Fig. 2"
      machines: "Nadal & Parga, Figs. 4 and 5"

  domains:
    kind: domains
    description: Enumerated domains follow equation (5) only if the threshold is fixed and not zero.
    n: [2, 3, 4]
    p: [1, 2, 3, 4, 5, 6, 8, 10, 12, 16]
    draws: 4

  capacity:
    kind: capacity
    description: The information capacity, and random labels that stop being separable at two patterns per coupling.
    n: [5, 15, 45]
    alpha: {from: 1, to: 3, points: 11}
    draws: 300
    reproduces: {capacity: "Nadal & Parga, Fig. 3"}

  storage:
    kind: storage
    description: Above the critical load, learning with the fewest errors still stores nearly the whole capacity.
    n: [3, 4, 5]
    alpha: [1, 2, 3, 4]

  information:
    kind: information
    description: Random couplings transmit less than their capacity, by the amount that replica theory predicts.
    n: [3, 20, 200]
    alpha: [0.35, 0.7, 1, 1.35, 1.7, 2.7, 4]
    draws: 16
    audit: {n: [5, 15], alpha: [1, 2, 4], draws: 12}

  decoding:
    kind: decoding
    description: Decoding a code is learning from examples, and the posterior mean does it best.
    n: 100
    alpha: [0.5, 1, 2, 3.5, 5]
    draws: 30

  infomax:
    kind: infomax
    description: Optimised couplings reach the capacity with two inputs, and fall short of it with three.
    p: {from: 1, to: 8, points: 8}
    starts: 40

  correlated:
    kind: correlated
    description: For correlated inputs the best couplings have the inverse covariance, and orthogonal ones add more.
    n: 40
    alpha: [1, 2, 3]
    draws: 32

  filters:
    kind: filters
    description: Translation-invariant couplings keep the whole capacity, unless their filters are restricted further.
    n: [3, 4, 5]
    alpha: [2, 3]

  resources:
    kind: resources
    description: Couplings of a few bits limit the capacity, and a biased source limits the information.
    n: 5
    bits: [1, 2, 3]
    bias: [0, 0.6]
    alpha: [0.4, 1, 2, 4, 8, 16, 32]
    draws: 10
    figures: [bounds]

  binary_couplings:
    kind: resources
    description: Binary couplings store 0.833 random labels each, and 1.245 outputs per input transmit them whole.
    n: [6, 12, 18]
    alpha: {from: 0.17, to: 2, points: 12}
    draws: 10
    figures: [binary]

  machines:
    kind: machines
    description: Other machines lie under the perceptron's curve once patterns are counted per VC dimension.
    p: [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 20, 26, 32]
    steps: 3000
