"""The parameters of the teacher–student model. Units: β = D = 1, so time and energy are pure numbers."""

from thermolearn.model.parameter import Count, Parameter

K = Parameter("k", "stiffness of the potential", low=1e-12)
NU = Parameter("nu", "normalised learning rate", high=1e6)
T = Parameter("t", "time")

FLIP = Parameter("flip", "probability that a label is flipped", high=0.5, default=0.0)
FIELD_NOISE = Parameter("field_noise", "standard deviation of the noise on the teacher's field", default=0.0)
DRIFT = Parameter("drift", "relaxation rate of the drifting teacher", high=1e6, default=0.0)
TEACHER = (FLIP, FIELD_NOISE, DRIFT)

N = Count("n", "number of weights", low=1, high=10_000_000)
RUN = Count("run", "number of the run", high=99_999)
RUNS = Count("runs", "number of independent runs", low=1, high=100_000)
SEED = Count("seed", "seed of all random numbers", high=2**53 - 1)
