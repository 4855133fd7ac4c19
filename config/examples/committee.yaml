# Spare students, regression, and the default run's committee studies on finer grids:
# envs/run snakemake --cores all --configfile config/examples/committee.yaml
studies:
  committee_phases_fine:
    kind: committee
    description: The window of specialisation, the bistable strip, pairing and runaway.
    activation: [erf, relu]
    students: [2, 3]
    teachers: matched
    temperature: [0.01, 1]
    k: {from: 1e-4, to: 1, points: 33, scale: log}
    nu: {from: 0.01, to: 100, points: 65, scale: log}
    figures: [phase_diagram]

  committee_escape_fine:
    kind: committee
    description: Each fourfold increase of N delays the escape from the plateau by the same time.
    activation: relu
    k: 0.01
    nu: 0.5
    temperature: 0.01
    R0: [0.00675, 0.0135, 0.027]    # 0.67/√n, the median specialisation of a random start
    t: {from: 0, to: 140, points: 281}
    simulate: {n: [625, 2500, 10000], runs: 32, R0: 0, t: {from: 0, to: 140, points: 29}}
    figures: [cost_course]

  committee_onset_fine:
    kind: committee
    description: A continuous onset of specialisation beside a first-order one.
    students: [2, 3]
    teachers: matched
    k: 0.01
    nu: {from: 0.3, to: 0.7, points: 161}
    temperature: 0.01
    R0: [0, 0.9]
    figures: [cost_of_specialising]

  committee_against_theory:
    kind: committee
    description: From a strong seed and with a noisy teacher, simulated runs follow the equations.
    activation: [erf, relu]
    k: 0.02
    nu: 0.4
    temperature: 0.01
    output_noise: 0.2
    R0: 0.4
    t: {from: 0, to: 60, points: 121}
    simulate: {n: 2000, runs: 16, t: {from: 0, to: 60, points: 13}}
    figures: [cost_course]

  committee_students:
    kind: committee_equal_error
    description: What a wider student costs at the same final error, with a fixed and a trained second layer.
    activation: [erf, relu]
    students: {from: 2, to: 6, points: 5}
    second_layer: [fixed, trained]
    k: 0.01
    temperature: 0.003
    error: 0.04

  committee_students_from_equilibrium:
    kind: committee_equal_error
    description: A trained second layer that starts at 0 stores no energy, and its cost hardly depends on the width.
    activation: [erf, relu]
    students: {from: 2, to: 6, points: 5}
    second_layer: trained
    v0: 0
    k: 0.01
    temperature: 0.003
    error: 0.04

  committee_regression:
    kind: committee
    description: One linear unit has a true cost. Where sample noise dominates, both approximations miss it.
    activation: linear
    students: 1
    teachers: 1
    k: 0.01
    nu: [{from: 1e-3, to: 1, points: 37, scale: log}, {from: 1.1, to: 1.9, points: 9}]
    temperature: 0.01
    figures: [cost_by_measure]
