"""The studies of online learning: theory with simulation beside it, phase portraits, and drawings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Parameter, rounded
from thermolearn.learning import parameters as common
from thermolearn.learning.algorithm import ALGORITHM
from thermolearn.learning.parameters import BATCH_SIZE, NU, RUNS, T
from thermolearn.learning.teacher import DRIFT, TEACHER
from thermolearn.models.online.figures.choice import online_figures
from thermolearn.models.online.input_keys import EIGENVALUES, InputKeys
from thermolearn.models.online.inputs.spectrum import Spectrum, refuse_with_spectrum
from thermolearn.models.online.parameters import CONDITIONS, PARAMETERS, TEMPERATURE, K, check_start
from thermolearn.models.online.stages import (
    BIFURCATION,
    EXACT_HEAT,
    EXCESS_HEAT,
    FLOW,
    SIMULATION,
    STRUCTURED_COURSE,
    STRUCTURED_END,
    TIME_COURSE,
)
from thermolearn.study.fields import (
    ALL_NAMED,
    Algorithms,
    dimension,
    one,
    optional_axes,
    read_algorithm,
)
from thermolearn.study.records import Derived, Figure, Table
from thermolearn.study.scheduled import Scheduled
from thermolearn.study.study import Study

_BRANCH_POINTS = 241
_DESCRIBE = "thermolearn.models.online.theory.outputs:with_attrs"
_DRAWINGS = "thermolearn.models.online.figures.neuron"


class Simulate(InputKeys):
    runs: Annotated[int, one(RUNS)] = Field(1, description="Independent runs for each cell.")
    k: Annotated[Any, dimension(K)] = Field(None, description="Simulate at these in place of the study's k.")
    nu: Annotated[Any, dimension(NU)] = Field(
        None, description="Simulate at these in place of the study's nu."
    )
    t: Annotated[Any, dimension(T)] = Field(None, description="Record at these in place of the study's t.")


@optional_axes(*TEACHER, *CONDITIONS, BATCH_SIZE)
class Online(Scheduled):
    """Online learning in large networks (Goldt & Seifert, Sec. VII)."""

    name_of_kind = "online"
    stages = (EXCESS_HEAT, TIME_COURSE, EXACT_HEAT, STRUCTURED_END, STRUCTURED_COURSE, SIMULATION)

    algorithms: Algorithms = ALL_NAMED
    k: Annotated[Any, dimension(K)]
    nu: Annotated[Any, dimension(NU)]
    t: Annotated[Any, dimension(T)] = Field(None, description="The times of `course.nc`.")
    spectrum: Annotated[Spectrum, EIGENVALUES] = ()
    stochastic_readout: bool = Field(False, description="Add the error and efficiency of the read-out (3).")
    exact_heat: bool = Field(
        True, description="False skips the true heat and efficiency. The path cost and the closure remain."
    )
    simulate: Simulate | None = Field(None, description="Simulate the Langevin equation too. Needs `t`.")

    @property
    def settles(self) -> bool:
        """Whether any cell has long-time values."""
        return any(self.k) and not self.anneals

    @property
    def has_heat(self) -> bool:
        """Whether any cell has an equilibrium, without which heat and efficiency are undefined."""
        return any(self.k) and any(self.values(TEMPERATURE))

    def compares_measures_in(self, figure: str) -> bool:
        """A figure of the true heat beside the closure is drawn if it is named, or `exact_heat` is set."""
        is_asked_for = figure in (self.figures or ()) or "exact_heat" in self.model_fields_set
        has_modes = len(set(self.spectrum)) > 1 or self.input_files
        return self.exact_heat and is_asked_for and not (has_modes and all(self.values(DRIFT)))

    @model_validator(mode="after")
    def _has_a_start(self) -> Self:
        simulated = (self.simulate and self.simulate.k) or ()
        check_start({one.name: self.values(one) for one in CONDITIONS} | {"k": (*self.k, *simulated)})
        return self

    @model_validator(mode="after")
    def _has_times(self) -> Self:
        if not (any(self.k) or self.t):
            raise InputError("k = 0 needs t: the weights never settle, so give times, such as t: [1, 10].")
        if self.anneals and not self.t:
            raise InputError(
                "anneal needs t: the rate falls to 0, so read it at finite times, such as t: [1, 10]."
            )
        if self.simulate:
            if not (t := self.simulate.t or self.t):
                raise InputError(
                    "simulate needs t, the times to record. Add, say, t: {from: 0, to: 10, points: 11}."
                )
            self.simulate.check(self.spectrum, t, max(self.values(BATCH_SIZE)))
        return self

    @model_validator(mode="after")
    def _is_built(self) -> Self:
        if self.structure:
            refuse_with_spectrum(stochastic_readout=self.stochastic_readout)
        return self

    @property
    def structure(self) -> dict[str, Any]:
        """The settings that describe structured inputs. The paper's inputs have none."""
        if self.spectrum:
            return {"spectrum": self.spectrum}
        return self.simulate.rows if self.simulate else {}

    @property
    def remarks(self) -> Sequence[str]:
        return self.simulate.remarks(self.spectrum) if self.simulate else ()

    @property
    def in_effect(self) -> dict[str, Any]:
        if not (simulate := self.simulate):
            return {}
        inputs = simulate.inputs if simulate.files else simulate.source(self.spectrum)
        return {"simulate": {"n": simulate.sizes, "inputs": inputs}}

    @property
    def input_files(self) -> Sequence[Path]:
        return self.simulate.files if self.simulate else ()

    @property
    def outputs(self) -> list[str]:
        applies = {
            "thermolearn.models.online.theory.outputs:OF_EVERY_RESULT": True,
            "thermolearn.models.online.theory.outputs:OF_READOUT": self.stochastic_readout,
            "thermolearn.models.online.theory.outputs:OF_EXACT_HEAT": self.exact_heat,
            "thermolearn.models.online.structured.theory:OUTPUTS": self.structure,
            "thermolearn.models.online.simulation.calls:OUTPUTS": self.simulate,
            "thermolearn.models.online.simulation.calls:OF_ROWS": self.input_files,
            "thermolearn.models.online.simulation.ensemble:OUTPUTS": self.simulate,
        }
        return [declaration for declaration, wanted in applies.items() if wanted]

    def _with_exact_heat(self, table: Table) -> list[Table]:
        if not self.exact_heat:
            return [table]
        exact = Table(f"exact_{table.name}", EXACT_HEAT, table.axes, table.settings, (_DESCRIBE,))
        return [exact, replace(table, joins=(exact.name,))]

    @cached_property
    def tables(self) -> list[Table | Derived]:
        numeric = [parameter for parameter in PARAMETERS if parameter is not ALGORITHM]
        axes = self.axes(*numeric) | {"algorithm": self.algorithms}
        shared = ({"table": self.table} if self.table else {}) | self.structure
        end, course = (STRUCTURED_END, STRUCTURED_COURSE) if self.structure else (EXCESS_HEAT, TIME_COURSE)
        finish: tuple[str, ...] = (_DESCRIBE,)
        finish += (
            "thermolearn.models.online.theory.readout:with_stochastic_readout",
        ) * self.stochastic_readout
        tables: list[Table | Derived] = []
        if self.settles:
            tables += self._with_exact_heat(Table("efficiency", end, axes, shared, finish))
        if self.t:
            tables += self._with_exact_heat(Table("course", course, axes, shared | {"t": self.t}, finish))
        if simulate := self.simulate:
            axes = axes | {"k": simulate.k or self.k, "nu": simulate.nu or self.nu}
            timed, theory = shared | {"t": simulate.t or self.t}, "course"
            if simulate.k or simulate.nu or simulate.t:
                theory = "simulation_theory"
                tables += self._with_exact_heat(Table(theory, course, axes, timed, finish))
            runs = {"n": simulate.sizes, "run": tuple(range(simulate.runs))}
            tables += [
                Table(
                    "simulation",
                    SIMULATION,
                    axes | runs,
                    timed | {"seed": self.seed, "inputs": simulate.source(self.spectrum)},
                ),
                Derived(
                    "ensemble",
                    "thermolearn.models.online.simulation.ensemble:summarise",
                    ("simulation", theory),
                ),
            ]
        return tables

    def fitting_figures(self) -> list[Figure]:
        return list(online_figures(self))


class PhasePortrait(Study):
    """Stream plots of Q and ρ, and the bifurcation diagram (Goldt & Seifert, Appendix F)."""

    name_of_kind = "phase_portrait"
    stages = (FLOW, BIFURCATION)

    algorithms: Algorithms = Field((read_algorithm("adatron"),), description="One learning algorithm.")
    k: Annotated[float, one(common.K)]
    nu: Annotated[Any, dimension(NU)] = Field(
        description="The rates of the stream plots; up to five are drawn. "
        "The diagram runs to twice the highest."
    )
    decades: Annotated[float, one(Parameter("decades", "decades of Q", low=0.1, high=30))] = Field(
        3.0, description="How far the plots reach above Q = 1/k; they start one decade below."
    )

    @model_validator(mode="after")
    def _one_algorithm(self) -> Self:
        if (count := len(ALGORITHM.axis(self.algorithms).values)) != 1 or self.algorithms[0].dimensions:
            raise InputError(
                f"algorithms has {count} entries or a list of parameters. Give one plain algorithm."
            )
        return self

    @cached_property
    def tables(self) -> list[Table]:
        axes = {"algorithm": self.algorithms[0], "k": self.k}
        Q_range = [rounded(0.1 / self.k), rounded(10**self.decades / self.k)]
        top = min(2 * self.nu[-1] or 1.0, NU.high)
        rates = tuple(top * (i / (_BRANCH_POINTS - 1)) for i in range(1, _BRANCH_POINTS))
        return [
            Table("flow", FLOW, axes | {"nu": self.nu}, {"Q_range": Q_range}),
            Table("bifurcation", BIFURCATION, axes | {"nu": rates}),
        ]

    def fitting_figures(self) -> list[Figure]:
        caption = (
            "The flow (101) of Q and the overlap ρ = R/√Q, with the path from equilibrium and its end. Last "
            "panel: the fixed points of the closed equation for ρ that holds at large Q, and the long-time "
            "overlap of the full system."
        )
        function = "thermolearn.models.online.figures.flow:phase_portrait"
        return [
            Figure(
                "phase_portrait",
                function,
                ("flow", "bifurcation"),
                caption,
                title="Flow of Q and R about the critical rate",
            )
        ]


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
            Figure("neuron", f"{_DRAWINGS}:neuron", (), neuron, title="The neuron"),
            Figure("learning", f"{_DRAWINGS}:learning", (), learning, title="Learning a rule from a teacher"),
        ]


KINDS = (Online, PhasePortrait, Schematics)
