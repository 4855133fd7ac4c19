"""The symbols of the committee machine, for the report."""

from thermolearn.study.glossary import Glossary

GLOSSARY = Glossary(
    source="The soft committee machine",
    symbols={
        "K, M": "the numbers of hidden units of the student and of the teacher",
        "Q, R": "the matrices of overlaps among the student's units, and of those with the teacher's",
        "v, u": "the weights of the student's and of the teacher's second layer",
        "R_0": "the seed: each unit's overlap with its own teacher at the start",
        "d": "the specialisation: a unit's overlap with its own teacher, less that with another",
        "ε": "half the mean square difference of the student's and the teacher's outputs",
        "I_G": "the information between the student's and the teacher's weights at one input site",
        "Σ_W": "the path cost: the least entropy change plus heat with which the weights can take their path",
        "Σ": "the cost in the Gaussian closure: entropy change plus excess heat",
    },
)
