"""A data set with its own labels: one student a class learns it by the Langevin equation."""
