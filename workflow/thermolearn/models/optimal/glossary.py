"""The statuses of the searches, for the report."""

from thermolearn.study.glossary import Glossary

GLOSSARY = Glossary(
    flags={
        "unreachable": "No rate, and nothing within a search's ranges, reaches the required error.",
        "on_edge": "The best found lies at an end of a searched range. A wider one may hold a better.",
        "several_rates": "More than one rate gives this error. The most efficient is nu, the next other_nu.",
        "unsettled": "At some recorded time the theory has not yet reached its steady state.",
        "closure_fails": "All that reached the required error broke the Gaussian closure.",
    },
)
