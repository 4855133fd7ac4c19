"""Training on labelled rows: the data, the forces, the Langevin steps and the estimates over runs."""
