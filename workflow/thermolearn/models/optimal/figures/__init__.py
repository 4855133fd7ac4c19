"""The figures of comparisons at a required error."""
