results: results
studies:
  exact: {algorithms: [hebbian, adatron], k: 1, nu: [1, 6], exact_heat: true, figures: []}
  hidden: {kind: committee, k: 0.1, nu: [0.5, 1], figures: []}
  own: {kind: patterns, file: patterns.csv, label: class, figures: []}
