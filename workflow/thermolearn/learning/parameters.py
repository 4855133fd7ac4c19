"""The parameters of the teacher–student model. Units: β = D = 1, so time and energy are pure numbers."""

from thermolearn.core.parameter import Count, Parameter

K = Parameter("k", "stiffness of the potential", low=1e-12, short_name="stiffness", symbol="$k$")
NU = Parameter("nu", "normalised learning rate", high=1e6, short_name="learning rate", symbol=r"$\tilde\nu$")
T = Parameter("t", "time", symbol="$t$")

FLIP = Parameter(
    "flip",
    "probability that a label is flipped",
    high=0.5,
    default=0.0,
    short_name="flip probability",
    symbol="$p$",
)
FIELD_NOISE = Parameter(
    "field_noise",
    "standard deviation of the noise on the teacher's field",
    default=0.0,
    short_name="field noise",
    symbol=r"$\Delta$",
    description="The standard deviation of Gaussian noise on the teacher's field.",
)
DRIFT = Parameter(
    "drift",
    "relaxation rate of the drifting teacher",
    high=1e6,
    default=0.0,
    short_name="drift rate",
    symbol=r"$\gamma$",
    description="The rate at which the teacher forgets itself.",
)
TEACHER = (FLIP, FIELD_NOISE, DRIFT)

N = Count("n", "number of weights", low=1, high=10_000_000, symbol="$N$")
RUN = Count("run", "number of the run", high=99_999)
RUNS = Count("runs", "number of independent runs", low=1, high=100_000)
