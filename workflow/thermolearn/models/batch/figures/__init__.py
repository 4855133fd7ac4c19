"""The figures of batch learning and of the mean force."""
