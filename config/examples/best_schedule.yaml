# The most efficient schedule: envs/run snakemake --cores all --configfile config/examples/best_schedule.yaml
# The columns t and nu of schedules.csv are a `table` for an online study with nu: 1.
studies:
  best_schedule:
    kind: best_schedule
    description: The cheapest way found to reach an error of 0.35 in a given time.
    algorithms: [hebbian, perceptron]
    k: 1
    duration: [2, 5, 10, 20, 50]
    error: 0.35
    segments: 20    # the rate is linear on each
    measure: exact    # the true efficiency; closure and path are quicker
