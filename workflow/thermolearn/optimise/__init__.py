"""The most efficient algorithm, and the most efficient schedule, at a required error."""
