"""Everything about one given set of patterns, with or without labels."""

import math
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy.special import entr

from thermolearn.core.keys import stream
from thermolearn.core.parameter import flag
from thermolearn.core.progress import progress_bar
from thermolearn.core.signature import takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.core.threads import serial_blas
from thermolearn.models.dual_perceptron.parameters import (
    DECODER,
    DRAWS,
    MAX_AUDIT_P,
    OWN_THRESHOLD,
    SEED,
    is_large,
)
from thermolearn.models.dual_perceptron.science.arrangement import domains
from thermolearn.models.dual_perceptron.science.coding import decoded
from thermolearn.models.dual_perceptron.science.exact import MAX_RANK, exact_volume
from thermolearn.models.dual_perceptron.science.geometry import (
    MAX_SIGNS,
    check_labels,
    check_patterns,
    extent,
    homogeneous,
    in_span,
)
from thermolearn.models.dual_perceptron.science.large import extent_in_blocks, hebbian
from thermolearn.models.dual_perceptron.science.results import LN2, described, estimate, with_errors
from thermolearn.models.dual_perceptron.science.separation import widest_plane
from thermolearn.models.dual_perceptron.science.volumes import log_volume, surprise

MAX_EXACT_DOMAINS = 3_000
BATCH, MAX_BATCHES = 1000, 1000  # of sampled inputs
MAX_SAMPLED_SIGNS = 300_000_000
MAX_UNSEEN = 0.1  # Good and Turing's estimate of the volume that the sample missed
MAX_AUDIT_WORK = 15_000  # patterns times bits of volume: some seconds of Monte Carlo

VARIABLES = {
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


def _by_frequencies(rows: np.ndarray, rng: np.random.Generator) -> dict[str, float] | None:
    """The entropy of sampled codes; None if too many of them are seen only once.

    Miller and Madow's correction of the bias is rough for rare codes, so it also counts as an error.
    """
    hashes = rng.integers(2**64, size=len(rows), dtype=np.uint64)

    def batch() -> np.ndarray:
        return (rng.standard_normal((BATCH, rows.shape[1])) @ rows.T > 0) @ hashes

    pilot = np.concatenate([batch(), batch()])
    if np.unique(pilot).size > 0.97 * pilot.size:
        return None
    batches = min(MAX_BATCHES, MAX_SAMPLED_SIGNS // (BATCH * len(rows)))
    counts = np.unique([batch() for _ in range(batches)], return_counts=True)[1]
    if (counts == 1).sum() > MAX_UNSEEN * counts.sum():
        return None
    correction = (len(counts) - 1) / (2 * counts.sum() * LN2)
    found = estimate("information", np.repeat(correction - np.log2(counts / counts.sum()), counts))
    return found | {"information_se": math.hypot(found["information_se"], correction)}


def _is_small(patterns: np.ndarray) -> bool:
    size = extent(patterns)
    return (
        size.rank <= MAX_RANK and size.bound <= MAX_EXACT_DOMAINS and size.bound * len(patterns) <= MAX_SIGNS
    )


def _volumes(patterns: np.ndarray) -> np.ndarray | None:
    """The exact volume of each row of `domains`; None if they are too many, or rounding spoils their sum."""
    if not _is_small(patterns):
        return None
    live = patterns.any(axis=1)
    if not live.any():
        return np.ones(1)
    volumes = np.array([exact_volume(patterns[live] * s[live, None]) for s in domains(patterns)])
    return volumes if abs(volumes.sum() - 1) < 1e-9 else None


def _information(patterns: np.ndarray, draws: int, rng: np.random.Generator) -> dict[str, Any]:
    """By the most accurate method that the size allows."""
    if (volumes := _volumes(patterns)) is not None:
        entropy = entr(volumes).sum() / LN2
        return {
            "information": entropy,
            "information_se": 0.0,
            "information_method": "exact",
            "volume": volumes,
        }
    rows = in_span(patterns[patterns.any(axis=1)])[0]
    if found := _by_frequencies(rows, rng):
        return {**found, "information_method": "frequencies"}
    codes = (np.sign(rows @ rng.standard_normal(rows.shape[1])) for _ in range(draws))
    gains = [surprise(rows * code[:, None]) for code in progress_bar(codes, total=draws, unit="draw")]
    method = "sampled exact volumes" if rows.shape[1] <= MAX_RANK else "propagation"
    return {**estimate("information", gains), "information_method": method}


def _supervised(patterns: np.ndarray, labels: np.ndarray, learnable: bool, seed: int) -> dict[str, Any]:
    volume = log_volume(patterns, labels)
    affordable = len(patterns) <= MAX_AUDIT_P and -volume.bits * len(patterns) <= MAX_AUDIT_WORK
    if volume.method == "propagation" and affordable:
        sampled = log_volume(patterns, labels, "monte_carlo", seed)
        volume = volume if math.isnan(sampled.bits) else sampled
    separable = volume.bits != -math.inf
    signed, live = patterns * labels[:, None], patterns.any(axis=1)
    couplings = np.full((len(DECODER.choices), patterns.shape[1]), math.nan)
    for i, decoder in enumerate(DECODER.choices):
        if learnable and separable and decoder == "max_margin":
            plane = widest_plane(patterns[:, :-1], labels)
            couplings[i] = math.nan if plane is None else plane
        elif live.any() and (separable or decoder == "hebb"):
            couplings[i] = decoded(signed if live.all() else signed[live], decoder)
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


def _analysed(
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
    size = extent(patterns)
    values: dict[str, Any] = {"rank": np.int64(size.rank), "capacity_bound": math.log2(size.bound)}
    if information:
        values |= _information(patterns, draws, np.random.default_rng(stream(seed, "own patterns", {})))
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
    return (
        values if labels is None else values | _supervised(patterns, labels, threshold == "learnable", seed)
    )


def name_decoders(table: xr.Dataset) -> xr.Dataset:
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
        The inputs that are used where the information of many domains is estimated from their volumes.

    Examples
    --------
    >>> import thermolearn as tl
    >>> patterns = [[1, 0], [1, 1], [0, 1]]
    >>> found = tl.duality.analyse(patterns, labels=[1, 1, -1])
    >>> found.domain_count.item(), found.information.round(3).item(), found.margin.round(3).item()
    (6, 2.5, 0.447)
    """
    return name_decoders(
        described(_analysed(patterns, labels, threshold, list_domains, draws, seed), VARIABLES)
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
            size = extent_in_blocks(patterns, threshold)
            values = {"rank": np.int64(size.rank), "capacity_bound": math.log2(size.bound)}
        else:
            to_separate = labels if separability else None
            values = _analysed(patterns, to_separate, threshold, list_domains, draws, seed, information)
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
