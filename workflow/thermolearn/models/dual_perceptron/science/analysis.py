"""Analyse given patterns: their domains and information and, with labels, margin, volume and couplings.

The information is the mean of −log₂ P over the codes of random inputs. It comes from the exact volumes of all
domains where these are few. Otherwise P is the frequency of a common code, and the volume of a rare one.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy.special import digamma, entr

from thermolearn.core.keys import stream
from thermolearn.core.parameter import flag
from thermolearn.core.progress import progress_bar
from thermolearn.core.signature import takes
from thermolearn.core.statistics import estimate_mean
from thermolearn.core.sweep import Variable, sweep
from thermolearn.core.threads import serial_blas
from thermolearn.learning import statuses
from thermolearn.models.dual_perceptron.parameters import (
    DECODER,
    DRAWS,
    OWN_THRESHOLD,
    SEED,
    is_large,
)
from thermolearn.models.dual_perceptron.science.arrangement import domains
from thermolearn.models.dual_perceptron.science.blockwise import arrangement_size_in_blocks, hebbian
from thermolearn.models.dual_perceptron.science.coding import decoded
from thermolearn.models.dual_perceptron.science.exact_volumes import MAX_RANK, exact_volume
from thermolearn.models.dual_perceptron.science.geometry import (
    MAX_SIGNS,
    ArrangementSize,
    arrangement_size,
    check_labels,
    check_patterns,
    homogeneous,
)
from thermolearn.models.dual_perceptron.science.results import LN2, as_dataset, with_errors
from thermolearn.models.dual_perceptron.science.scaling import rescaled
from thermolearn.models.dual_perceptron.science.separation import max_margin_plane
from thermolearn.models.dual_perceptron.science.volumes import (
    default_method,
    log_volume,
    status_of,
    surprisal,
)

MAX_EXACT_DOMAINS = 3_000  # their exact volumes take some seconds
VOLUME_SUM_TOLERANCE = 1e-9  # exact volumes whose sum is further from 1 have been spoilt by rounding
BATCH, MAX_BATCHES = 1000, 500  # random inputs are encoded in batches of this size, to bound the memory
MAX_SAMPLED_SIGNS = 150_000_000  # in each of two samples; it bounds the time that they take
COMMON = 10  # a code that a first sample holds this often has a frequency in a second that is nearly unbiased
# If nearly all codes of a small pilot sample differ, few are common, and the samples stay that small.
PILOT_BATCHES, MAX_DISTINCT_IN_PILOT = 2, 0.97

VARIABLES = {
    "status": Variable("ok; approximate if the information or the volume is by propagation; or unconverged"),
    "rank": Variable("rank of the patterns"),
    "capacity_bound": Variable("capacity of as many distinct planes of this rank in general position", "bit"),
    "domain_count": Variable("number of domains Δ"),
    "capacity": Variable("capacity C = log₂ Δ", "bit"),
    "outputs": Variable("output σ of each pattern in each domain", dims=("domain", "pattern")),
    "code": Variable("outputs of each domain, p for +1 and m for −1", dims=("domain",)),
    "volume": Variable("exact volume P of each domain", dims=("domain",)),
    "information_method": Variable("how the information was found"),
    "separable": Variable("1 if couplings exist that give every label"),
    "margin": Variable(
        "largest margin: distance from the plane to the nearest pattern, in the patterns' units"
    ),
    "volume_method": Variable("how the volume was found"),
    "couplings": Variable("decoded unit vector; NaN if the decoder found none", dims=("decoder", "coupling")),
    "stability": Variable(
        "signed distance σ·(J·ξ − θ)/|J| from the decoded plane", dims=("decoder", "pattern")
    ),
    "training_error": Variable("share of the labels that the decoded couplings miss", dims=("decoder",)),
    **with_errors(
        information=Variable("information I about isotropic inputs", "bit"),
        redundancy=Variable("redundancy C − I", "bit"),
        log_volume=Variable("log₂ P of the labels' domain", "bit"),
    ),
}
_OF_ANALYSE = {name: variable for name, variable in VARIABLES.items() if name != "code"}


class _CodeSample(NamedTuple):
    """The codes of random inputs, each as a hash: the sum of the `keys` of its positive outputs."""

    keys: np.ndarray
    common: np.ndarray  # the codes that were common in an earlier, independent sample
    is_rare: np.ndarray  # for each input, whether its code is not among them
    surprisals: np.ndarray  # for each input, −log₂ of its code's frequency


def _random_codes(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.standard_normal((BATCH, rows.shape[1])) @ rows.T > 0


def _sample_codes(rows: np.ndarray, rng: np.random.Generator) -> _CodeSample:
    """One sample picks the common codes and another counts them, so that the choice biases no count."""
    keys = rng.integers(2**64, size=len(rows), dtype=np.uint64)

    def sample(batches: int) -> np.ndarray:
        return np.concatenate([_random_codes(rows, rng) @ keys for _ in range(batches)])

    batches, pilot = PILOT_BATCHES, sample(PILOT_BATCHES)
    if np.unique(pilot).size <= MAX_DISTINCT_IN_PILOT * pilot.size:
        batches = min(MAX_BATCHES, MAX_SAMPLED_SIGNS // (BATCH * max(rows.shape)))
    codes, counts = np.unique(sample(batches), return_counts=True)
    common = codes[counts >= COMMON]
    codes, counts = np.unique(sample(batches), return_counts=True)
    # With the digamma function for the logarithm, the bias falls exponentially with the expected count.
    surprisals = (digamma(counts.sum()) - digamma(counts)) / LN2
    return _CodeSample(
        keys, common, np.repeat(~np.isin(codes, common), counts), np.repeat(surprisals, counts)
    )


def _rare_codes(rows: np.ndarray, sample: _CodeSample, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The outputs ±1 of fresh random inputs whose codes are not common, without end."""
    while True:
        codes = _random_codes(rows, rng)
        for code in codes[~np.isin(codes @ sample.keys, sample.common)]:
            yield np.where(code, 1, -1)


def _sampled_information(
    rows: np.ndarray, size: ArrangementSize, draws: int, rng: np.random.Generator
) -> dict[str, Any]:
    """The information from the frequencies of the common codes, and the volumes of up to `draws` rare ones.

    A frequency says little of a rare code: its domain may be hundreds of bits smaller than one in the sample.
    """
    sample = _sample_codes(rows, rng)
    inputs, rare = sample.is_rare.size, int(sample.is_rare.sum())
    mean, _, error = estimate_mean(sample.surprisals)
    # Rare codes have about the capacity as their mean surprisal, at most. One more may have gone unseen.
    rare_part = (rare + 1) / inputs * math.log2(size.bound)
    if rare_part <= error or rare < COMMON:
        method, rare_error = "frequencies", rare_part
    else:
        draws = draws if rare > inputs / 2 else min(draws, rare)  # this bounds the search for them
        codes = progress_bar(islice(_rare_codes(rows, sample, rng), draws), total=draws, unit="draw")
        of_rare = estimate_mean(np.array([surprisal(rows * code[:, None], rng) for code in codes]))
        mean, _, error = estimate_mean(np.where(sample.is_rare, of_rare.mean, sample.surprisals))
        method, rare_error = default_method(size.rank), rare / inputs * of_rare.standard_error
    return {
        "information": mean,
        # The last term is the scatter of second order, which is all that is left if all volumes are equal.
        "information_se": math.hypot(error, rare_error, math.sqrt(sample.common.size) / inputs),
        "information_method": "sampled exact volumes" if method == "exact" else method,
    }


def _has_exact_volumes(patterns: np.ndarray) -> bool:
    size = arrangement_size(patterns)
    return (
        size.rank <= MAX_RANK and size.bound <= MAX_EXACT_DOMAINS and size.bound * len(patterns) <= MAX_SIGNS
    )


def _volumes(patterns: np.ndarray) -> np.ndarray | None:
    """The exact volume of each row of `domains`; None if they are too many, or rounding spoils their sum."""
    if not _has_exact_volumes(patterns):
        return None
    nonzero = patterns.any(axis=1)
    if not nonzero.any():
        return np.ones(1)
    volumes = np.array([exact_volume(patterns[nonzero] * s[nonzero, None]) for s in domains(patterns)])
    return volumes if abs(volumes.sum() - 1) < VOLUME_SUM_TOLERANCE else None


def _information(
    patterns: np.ndarray, size: ArrangementSize, draws: int, rng: np.random.Generator
) -> dict[str, Any]:
    """The information, by the most accurate method that the size allows."""
    if (volumes := _volumes(patterns)) is not None:
        entropy = entr(volumes).sum() / LN2
        return {
            "information": entropy,
            "information_se": 0.0,
            "information_method": "exact",
            "volume": volumes,
        }
    return _sampled_information(rescaled(patterns[patterns.any(axis=1)]), size, draws, rng)


def _status(values: dict[str, Any]) -> str:
    """The worse of the statuses of the information and the volume, as far as they were asked for."""
    methods = {"information": "information_method", "log_volume": "volume_method"}
    found = {status_of(values[name], values[method]) for name, method in methods.items() if name in values}
    return next((word for word in (statuses.UNCONVERGED, statuses.APPROXIMATE) if word in found), statuses.OK)


def _analyse_labels(patterns: np.ndarray, labels: np.ndarray, learnable: bool, seed: int) -> dict[str, Any]:
    """The volume of the labels' domain, and each decoder's couplings with their stabilities and errors."""
    volume = log_volume(patterns, labels, seed=seed)
    separable = volume.bits != -math.inf
    signed, nonzero = patterns * labels[:, None], patterns.any(axis=1)
    couplings = np.full((len(DECODER.choices), patterns.shape[1]), math.nan)
    for i, decoder in enumerate(DECODER.choices):
        if learnable and separable and decoder == "max_margin":
            plane = max_margin_plane(patterns[:, :-1], labels)
            couplings[i] = math.nan if plane is None else plane
        elif nonzero.any() and (separable or decoder == "hebb"):
            couplings[i] = decoded(signed if nonzero.all() else signed[nonzero], decoder)
    stability = couplings @ signed.T
    if learnable:
        with np.errstate(divide="ignore"):  # J = 0 puts the plane at infinity
            stability /= np.hypot.reduce(np.abs(couplings[:, :-1]), axis=1, keepdims=True)
    return {
        "separable": np.int8(separable),
        "margin": stability[DECODER.choices.index("max_margin")].min(),
        "log_volume": volume.bits,
        "log_volume_se": volume.se,
        "volume_method": volume.method,
        "couplings": couplings,
        "stability": stability,
        "training_error": np.abs(np.heaviside(couplings @ patterns.T, 0) - (labels > 0)).mean(axis=1),
    }


def _analyse(
    patterns: Any,
    labels: Any,
    threshold: str,
    list_domains: bool,
    draws: int,
    seed: int,
    information: bool = True,
) -> dict[str, Any]:
    patterns = homogeneous(check_patterns(patterns), OWN_THRESHOLD.check(threshold))
    labels = None if labels is None else check_labels(labels, len(patterns))
    draws, seed = DRAWS.check(draws), SEED.check(seed)
    outputs = domains(patterns) if flag("list_domains", list_domains) else None
    size = arrangement_size(patterns)
    values: dict[str, Any] = {"rank": np.int64(size.rank), "capacity_bound": math.log2(size.bound)}
    if information:
        rng = np.random.default_rng(stream(seed, "own patterns", {}))
        values |= _information(patterns, size, draws, rng)
    if outputs is None:
        values.pop("volume", None)
    else:
        values |= {
            "domain_count": np.int64(len(outputs)),
            "capacity": math.log2(len(outputs)),
        }
        if information:
            values["redundancy"] = values["capacity"] - values["information"]
            values["redundancy_se"] = values["information_se"]
        values["outputs"] = outputs
    if labels is not None:
        values |= _analyse_labels(patterns, labels, threshold == "learnable", seed)
    return values | {"status": _status(values)}


def name_decoders(table: xr.Dataset) -> xr.Dataset:
    """Give the dimension `decoder` its coordinate."""
    if "decoder" in table.dims:
        table.coords["decoder"] = ("decoder", list(DECODER.choices[: table.sizes["decoder"]]), DECODER.attrs)
    return table


@takes(SEED, gives=_OF_ANALYSE)
@serial_blas()
def analyse(
    patterns: ArrayLike,
    labels: ArrayLike | None = None,
    threshold: str = "zero",
    list_domains: bool = True,
    draws: int = 100,
    seed: int = 0,
) -> xr.Dataset:
    """The domains and information of a (p, N) array; with labels, separability, margin, volume and couplings.

    Parameters
    ----------
    patterns : a (p, N) array
        One pattern ξ a row.
    labels : p values of ±1 or of 0 and 1, or None
        The output σ of each pattern.
    threshold : zero or learnable
        A learnable θ becomes one more coupling, the last, on a constant input of −1. `margin` and
        `stability` stay distances among the patterns: θ is not in their norm.
    list_domains : True or False
        False skips the enumeration, and the outputs that need it.
    draws : a whole number from 2
        The most codes whose volumes are found, where they are too rare for their frequencies to be counted.

    Examples
    --------
    >>> import thermolearn as tl
    >>> patterns = [[1, 0], [1, 1], [0, 1]]
    >>> found = tl.duality.analyse(patterns, labels=[1, 1, -1])
    >>> found.domain_count.item(), found.information.round(3).item(), found.margin.round(3).item()
    (6, 2.5, 0.447)
    """
    return name_decoders(
        as_dataset(_analyse(patterns, labels, threshold, list_domains, draws, seed), VARIABLES)
    )


def summary(
    draws: Any,
    patterns: Any,
    labels: Any,
    threshold: str,
    list_domains: bool,
    seed: int,
    information: bool,
    separability: bool,
) -> xr.Dataset:
    """`analyse` as a cell, without the variables that `listing` has.

    Without `separability`, Hebb's is the only decoder. Large patterns come with all three switches off.
    """
    patterns, labels = np.asarray(patterns), None if labels is None else np.asarray(labels)

    def cell(draws: int) -> dict[str, Any]:
        if is_large(*patterns.shape):
            size = arrangement_size_in_blocks(patterns, threshold)
            values = {
                "rank": np.int64(size.rank),
                "capacity_bound": math.log2(size.bound),
                "status": statuses.OK,
            }
        else:
            to_separate = labels if separability else None
            values = _analyse(patterns, to_separate, threshold, list_domains, draws, seed, information)
        if labels is not None and not separability:
            values |= hebbian(patterns, labels, threshold)
        return {name: value for name, value in values.items() if "domain" not in VARIABLES[name].dims}

    return sweep(cell, {DRAWS: draws}, VARIABLES)


def listing(threshold: Any, patterns: Any) -> xr.Dataset:
    """The domains as text, one row of a table each, for a single threshold."""

    def cell(threshold: str) -> dict[str, Any]:
        planes = homogeneous(check_patterns(patterns), threshold)
        outputs = domains(planes)
        codes = np.where(outputs > 0, b"p", b"m").view(f"S{len(planes)}").ravel().astype(str)
        volumes = _volumes(planes)
        return {"code": codes} | ({} if volumes is None else {"volume": volumes})

    return sweep(cell, {OWN_THRESHOLD: threshold}, VARIABLES)
