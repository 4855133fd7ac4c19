"""The kind `schematics`: drawings of the teacher–student model."""

from thermolearn.pipeline.records import Figure
from thermolearn.pipeline.study import Study

_FIGURES = "thermolearn.figures.neuron"


class Schematics(Study):
    """Drawings of the neuron and of its learning (Goldt & Seifert, Sec. II). Nothing is computed."""

    name_of_kind = "schematics"

    def fitting_figures(self) -> list[Figure]:
        neuron = (
            "A neuron with N = 3 inputs at one instant. Two input neurons fire and one is silent. The "
            "weighted sum of the inputs is the activation (2), which decides whether the neuron fires."
        )
        learning = (
            "Learning a rule. A fixed teacher labels a stream of random inputs (4). The student sees the "
            "samples and never the teacher; they push its weights, which also exchange heat with a bath (8). "
            "It is judged on an input that it has not seen."
        )
        return [
            Figure("neuron", f"{_FIGURES}:neuron", (), neuron),
            Figure("learning", f"{_FIGURES}:learning", (), learning),
        ]
