"""The symbols of training on a data set, for the report."""

from thermolearn.study.glossary import Glossary

GLOSSARY = Glossary(
    source="Training on a data set",
    symbols={
        "F": "the algorithm: how strongly a row pushes the weights, as a function of z",
        "z": "the field of the labelled class, less that of its best rival",
        "I": "the information that the predicted class holds about the label, on the test set",
        "Σ": "the cost per input site: the entropy change plus the total heat",
        "L": "the factor in the bound I ≤ LΣ, which is large if the inputs have a few strong directions",
    },
)
