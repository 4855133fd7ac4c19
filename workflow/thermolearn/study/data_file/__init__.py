"""Read a user's patterns and labels from a text table or an array file, and say how they were read."""

from thermolearn.study.data_file.hints import DECIMAL, MAX_NUMBERS, MAX_ROWS, Hints
from thermolearn.study.data_file.reading import Reading, find, read

__all__ = ["DECIMAL", "MAX_NUMBERS", "MAX_ROWS", "Hints", "Reading", "find", "read"]
