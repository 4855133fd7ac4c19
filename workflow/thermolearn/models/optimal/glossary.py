"""The statuses of the searches, for the report."""

from thermolearn.study.glossary import Glossary

GLOSSARY = Glossary(
    flags={
        "unreachable": "Nothing within the ranges reaches the required error.",
        "closure_fails": "All that reached the required error broke the Gaussian closure.",
    },
)
