# A thermolearn config. `thermolearn status` shows what it would cost, and `thermolearn run` computes it.
# After an edit, only the cells that are new are computed.

results: results # the output folder, relative to where you run
seed: 1 # of every random number

studies:
  # Each study gets a folder of its name, with tables (netCDF and CSV) and figures.
  my_study:
    description: How the efficiency of learning depends on the learning rate.
    algorithms: [hebbian, perceptron, adatron]

    # An axis is a number, a list or a range.
    k: 1 # the stiffness of the weights' potential
    nu: {from: 0.1, to: 10, points: 21, scale: log} # the normalised learning rate

    # The tables have the true `efficiency`, and the paper's approximation as `efficiency_closure`.
    # On a large grid, exact_heat: false skips the first, which takes most of the time.

    # For time courses, remove the # before t. For simulations of n weights, remove both.
    # t: {from: 0, to: 10, points: 51}
    # simulate: {n: 1000, runs: 5, nu: [0.5, 2]}
