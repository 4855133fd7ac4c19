"""The models. Each is a folder with its science, its studies, its figures and its claims.

The pipeline finds them through this list alone: it reads `KINDS` in each one's `study`, and `CLAIMS`
in its `claims`, if it has any. The claims table follows this order.
"""

MODELS = [
    "thermolearn.models.single_weight",
    "thermolearn.models.batch",
    "thermolearn.models.online",
    "thermolearn.models.optimal",
    "thermolearn.models.committee",
    "thermolearn.models.classes",
    "thermolearn.models.training",
    "thermolearn.models.dual_perceptron",
    "thermolearn.models.bridge",
]

# The kind of a study that names none.
DEFAULT_KIND = "online"
