# The config that made this store, in format 1. Never rewrite these files.
studies:
  study:
    algorithms: [adatron, {name: margin, formula: "z < 0.5"}]
    k: 1
    nu: [1, 6]
    t: [0, 1]
    simulate: {n: 40, runs: 2}
    figures: []
