import os
import signal

from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

# The test processes already fill the cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# A shell's background job ignores Ctrl-C, and so would every command that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Hypothesis would also draw the constants of the modules loaded so far, which depend on the tests' order.
providers._get_local_constants = lambda: providers._local_constants

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
