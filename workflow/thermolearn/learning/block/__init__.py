"""The parts of the block method, which lets 16 samples act on a weight vector in one pass over its weights.

A step of the Langevin equation averages the force over a batch of B samples. A block holds as many whole
steps as fit, and its samples are numbered by t, so that step j has the samples from B·j to B·(j + 1) − 1.
`inputs` passes over the weights, `bridge` draws the noise within a block, and `forces` follows the fields.
A batch that fits into no block is drawn 16 samples at a time, and its force is summed in a vector.
"""
