"""Read a user's patterns and labels from a table or an array file, and say how they were read."""

from thermolearn.study.data_file.hints import DECIMAL, KEPT_IN_MEMORY, MAX_NUMBERS, Hints
from thermolearn.study.data_file.reading import Reading, find, read

__all__ = ["DECIMAL", "KEPT_IN_MEMORY", "MAX_NUMBERS", "Hints", "Reading", "find", "read"]
