"""The parameters of the duality studies and their size limits. The config imports this, so it stays light."""

from dataclasses import replace

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Choice, Count, Parameter
from thermolearn.learning import teacher

ALPHA = Parameter(
    "alpha", "patterns per coupling, p/N", high=1e9, short_name="patterns per coupling", symbol=r"$\alpha$"
)
N = Count("n", "number of couplings", low=1, high=1e12, symbol="$N$")
P = Count("p", "number of patterns", low=1, high=1e15, symbol="$p$")
# Here p counts patterns and Δ domains, so the noises get other symbols than a teacher's.
FLIP, FIELD_NOISE = replace(teacher.FLIP, symbol="$f$"), replace(teacher.FIELD_NOISE, symbol="$s$")
NOISES = (FLIP, FIELD_NOISE)
THRESHOLD = Choice("threshold", "threshold convention", choices=("zero", "fixed", "learnable"))
OWN_THRESHOLD = Choice("threshold", THRESHOLD.long_name, choices=("zero", "learnable"))
SEED = Count("seed", "seed of the random numbers", high=2.0**64)
DRAWS = Count("draws", "number of independent draws", low=2, high=1e6)

ENTRIES = Choice("entries", "distribution of the patterns' entries", choices=("gaussian", "binary"))
DECODER = Choice("decoder", "decoder", choices=("hebb", "perceptron", "max_margin", "posterior_mean"))

INFOMAX_N = Count("n", N.long_name, low=2, high=3, symbol=N.symbol)
INFOMAX_P = Count("p", P.long_name, low=1, high=40, symbol=P.symbol)
STARTS = Count("starts", "number of random starts", low=2, high=1e5)

ENSEMBLE = Choice(
    "ensemble", "ensemble of couplings", choices=("gaussian", "orthogonal", "translation", "all_pass")
)
CORRELATION = Parameter("correlation", "correlation of neighbouring inputs", high=0.99)
EXPONENT = Parameter(
    "exponent",
    "exponent β of the couplings' covariance Γ = G^(−β)",
    low=-1,
    high=3,
    short_name="exponent",
    symbol=r"$\beta$",
)

FILTER = Choice("filter", "shape of the filters", choices=("generic", "symmetric", "local"))
FILTERS = Count("alpha", "number of filters, p/N", low=1, high=1000, symbol=ALPHA.symbol)

BITS = Count("bits", "bits per coupling, K", low=1, high=16, short_name="bits per coupling", symbol="$K$")
BIAS = Parameter("bias", "mean of each ±1 bit of the source", high=1)

MACHINE = Choice(
    "machine",
    "learning machine",
    choices=("intervals", "rectangles", "fixed_threshold", "learnable_threshold", "committee"),
)
MACHINE_P = Count("p", P.long_name, low=1, high=60, symbol=P.symbol)
STEPS = Count("steps", "steps of the search for the best patterns", high=1e6)

# The most couplings and patterns that are analysed whole. A factorisation then takes 8e10 operations.
MAX_N = 2_000
MAX_P = 20_000
MAX_WHOLE = 16_000_000  # numbers in a study's patterns; an analysis of more would not fit into 2 GB
MAX_AUDIT_P = 400  # patterns of an audit, and so also their rank
# The time of Monte Carlo grows as the cube of the rank. It takes seconds at the first, where it stops being
# the default, and a minute or two at the second.
MAX_DEFAULT_SAMPLED_RANK, MAX_SAMPLED_RANK = 200, 400
# On random patterns propagation errs by up to 0.1 bit, which a mean of more draws than this would resolve.
MAX_PROPAGATED_DRAWS = 100
ANNEALED_UP_TO = 5  # noisy codes of so few couplings need Monte Carlo, since propagation is biased for them
# All 2^(NK) coupling vectors, or all 2^p labellings, are held at once. 2²⁴ of them take about 1 GB.
MAX_SOURCE_BITS = 24
MAX_LABELS = 24


def patterns_at(n: int, alpha: float) -> int:
    """p: the whole number nearest to αN, and at least 1."""
    return max(1, round(alpha * n))


def is_large(p: int, n: int) -> bool:
    """Whether a study's patterns can only be worked through in blocks."""
    return p > MAX_P or p * n > MAX_WHOLE


def check_drawn(n: int, alpha: float, most: int = MAX_P) -> None:
    """Refuse random patterns too large to work with."""
    if n > MAX_N or patterns_at(n, alpha) > most:
        raise InputError(
            f"n = {n:,} with alpha = {alpha:g} makes {patterns_at(n, alpha):,} patterns of {n:,} entries; "
            f"the limit is {most:,} of {MAX_N:,}. Lower n or alpha."
        )


def check_source(n: int, bits: int) -> None:
    if n * bits > MAX_SOURCE_BITS:
        raise InputError(
            f"n = {n:,} with bits = {bits} makes 2^{n * bits} coupling vectors to enumerate; the limit is "
            f"2^{MAX_SOURCE_BITS}. Lower n or bits, or estimate continuous couplings with kind: information."
        )
