"""The symbols of learning many classes, for the report."""

from thermolearn.study.glossary import Glossary

GLOSSARY = Glossary(
    source="Many classes",
    symbols={
        "C": "the number of classes, each with a student of its own; C − 1 modes of their weights learn",
        "Q, R": "a mode's mean square weight, and its overlap with its teacher or its cluster's mean",
        "ρ": "the normalised overlap R/√Q",
        "ε": "the chance that the largest field is not that of the true class",
        "f": "the probability that another class's label is shown",
        "snr": "the squared length of a cluster's mean, in units of the noise along one direction",
        "I": "the information that the predicted class holds about the true one",
        "I_G": "the information in the weights of all students at one input site",
    },
)
