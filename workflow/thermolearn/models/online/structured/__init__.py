"""Online learning from structured inputs: Gaussian ones with any spectrum, and the rows of a data set."""
