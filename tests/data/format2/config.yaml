# The config that made results.zip, in format 2. The zip file leaves out logs/. Never rewrite these files.
studies:
  rates: {algorithms: [hebbian, adatron], k: 1, nu: [1, 6], figures: []}
  hidden: {kind: committee, k: 0.1, nu: [0.5, 1], figures: []}
