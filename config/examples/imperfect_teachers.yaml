# Imperfect teachers: envs/run snakemake --cores all --configfile config/examples/imperfect_teachers.yaml
# The error is always measured against the clean teacher.
studies:
  flipped_labels:
    description: Each label is flipped with the probability `flip`.
    k: 1
    nu: 1
    flip: {from: 0, to: 0.45, points: 10}
    simulate: {n: 1000, runs: 10, t: 8}    # eight relaxation times, so near the steady state
    figures: [final_error, final_efficiency]

  noisy_field:
    description: The teacher's field carries Gaussian noise before its sign is taken.
    k: 1
    nu: 1
    field_noise: {from: 0, to: 3, points: 13}
    simulate: {n: 1000, runs: 10, t: 8}
    figures: [final_error, final_efficiency]

  drifting_teacher:
    # efficiency.csv also has nu_best, the rate of least error. It is infinite where the error only falls.
    description: >-
      The teacher forgets itself at the rate `drift`. The excess heat is then that of teacher and weight
      jointly, and leaves out the cost of tracking; the tracking efficiency measures that.
    k: 1
    nu: {from: 0.1, to: 4, points: 40}
    drift: [0.1, 0.5, 2]
    simulate: {n: 1000, runs: 10, nu: [1, 2, 3], t: 8}
    exact_heat: false    # neither figure needs the excess heat
    figures: [final_error, tracking]
