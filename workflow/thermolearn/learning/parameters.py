"""The parameters of the teacher–student model. Units: β = D = 1, so time and energy are pure numbers."""

from thermolearn.core.parameter import Count, Parameter

K = Parameter("k", "stiffness of the potential", low=1e-12, short_name="stiffness", symbol="$k$")
NU = Parameter("nu", "normalised learning rate", high=1e6, short_name="learning rate", symbol=r"$\tilde\nu$")
T = Parameter("t", "time", symbol="$t$")

N = Count("n", "number of weights", low=1, high=10_000_000, symbol="$N$")
RUN = Count("run", "number of the run", high=99_999)
RUNS = Count("runs", "number of independent runs", low=1, high=100_000)
