"""The parts of the block method, which takes 16 steps of a Langevin equation in one pass over the weights."""
