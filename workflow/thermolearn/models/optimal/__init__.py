"""The most efficient online algorithm, and the most efficient schedule, at a required error."""
