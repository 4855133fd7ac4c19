# Schedules of the rate: envs/run snakemake --cores all --configfile config/examples/schedules.yaml
# The rate is nu times a ramp, an annealing factor and a table; use any of the three.
studies:
  ramp:
    description: The rate rises linearly over the time `ramp`. A ramp of 0 is a quench.
    k: 1
    nu: 2
    ramp: [0, 3, 10]
    t: {from: 0, to: 15, points: 76}
    simulate: {n: 1000, runs: 10, t: [1, 2, 4, 6, 9, 12, 15]}
    figures: [error_course, efficiency_course]

  anneal:
    description: The rate falls as (1 + t/anneal_time)^−anneal. It ends at 0, so it is read at finite times.
    k: 0.01
    nu: 2
    anneal: [0, 1]
    anneal_time: 5
    t: {from: 0, to: 30, points: 61}
    simulate: {n: 1000, runs: 10, t: [2, 5, 10, 20, 30]}
    figures: [error_course, efficiency_course]

  table:
    description: Learn, pause, and learn again.
    k: 1
    nu: 2
    table:    # [time, factor]: linear between rows, and constant after the last
      - [0, 1]
      - [3, 1]
      - [3, 0]    # a repeated time is a jump
      - [5, 0]
      - [8, 1]
    t: {from: 0, to: 12, points: 121}
    simulate: {n: 1000, runs: 10, t: [1, 2, 3, 4, 5, 6, 8, 10, 12]}
    figures: [error_course, efficiency_course]
