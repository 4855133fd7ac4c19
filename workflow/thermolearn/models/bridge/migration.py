"""The bridge's table of format 1: the online student's cost was the closure's, under the plain name."""

from thermolearn.study.migration import closure

RENAMED = [closure("online_excess_cost", "entropy change plus excess heat online")]
