"""Sample what random Gaussian couplings* transmit at finite N (Secs. 3.1, 3.2), and decode it (Sec. 3.3)."""

import math
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.keys import stream
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.information import generalisation_error
from thermolearn.models.dual_perceptron.parameters import (
    ALPHA,
    DECODER,
    FIELD_NOISE,
    FLIP,
    INFOMAX_N,
    INFOMAX_P,
    N,
    P,
    patterns_at,
)
from thermolearn.models.dual_perceptron.science import noisy
from thermolearn.models.dual_perceptron.science.best_couplings import information_and_gradient
from thermolearn.models.dual_perceptron.science.coding import decoded
from thermolearn.models.dual_perceptron.science.cover import log_domains, separable_share
from thermolearn.models.dual_perceptron.science.exact_volumes import angle
from thermolearn.models.dual_perceptron.science.geometry import in_span, unit
from thermolearn.models.dual_perceptron.science.propagation import propagate
from thermolearn.models.dual_perceptron.science.replica import gardner_saddle, gaussian_saddle
from thermolearn.models.dual_perceptron.science.results import (
    LN2,
    PATTERNS,
    PER_COUPLING,
    estimate,
    with_errors,
)
from thermolearn.models.dual_perceptron.science.separation import max_margin
from thermolearn.models.dual_perceptron.science.volumes import monte_carlo_volume, sampler_for, surprisal

RARE = 1e-3  # random labels are not tried where they are separable less often than this

FAILED = {"failed": Variable("number of draws that did not converge; the means are then NaN")}
INFORMATION = {
    **PATTERNS,
    **FAILED,
    **with_errors(
        information=Variable("mean information I/N, eq. (19)", PER_COUPLING),
        redundancy=Variable("redundancy (C − I)/N", PER_COUPLING),
        random_label_entropy=Variable("mean of L/N over the separable random labellings", PER_COUPLING),
    ),
    "capacity": Variable("capacity C/N at this N", PER_COUPLING),
    "separable_draws": Variable("number of random labellings behind random_label_entropy"),
    "information_theory": Variable("i(p/N) for large N", PER_COUPLING),
    "random_label_theory": Variable("l(p/N) for large N", PER_COUPLING),
}
AUDIT = {
    **PATTERNS,
    **with_errors(bias=Variable("−log₂ P by expectation propagation less that by Monte Carlo", "bit")),
    "surprise": Variable("mean −log₂ P by Monte Carlo", "bit"),
}
DECODING = {
    **PATTERNS,
    **FAILED,
    **with_errors(error=Variable("decoding error: the angle to the true input over π")),
    "training_error": Variable("share of the code's bits that the decoded input gets wrong"),
    "bayes_error": Variable("least possible decoding error for large N"),
}


def signed_patterns(n: int, p: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Random patterns, each signed by its output for a random input J; and J as a unit vector."""
    patterns, source = rng.standard_normal((p, n)), unit(rng.standard_normal(n))
    return patterns * np.sign(patterns @ source)[:, None], source


def _information_sample(
    n: int, p: int, rng: np.random.Generator, sampler: np.random.Generator | None
) -> float:
    """For one set of patterns: the exact I where that is quick, and otherwise −log₂ P of one input's code."""
    if INFOMAX_N.low <= n <= INFOMAX_N.high and p <= INFOMAX_P.high:
        return information_and_gradient(rng.standard_normal((p, n)))[0]
    return surprisal(signed_patterns(n, p, rng)[0], sampler)


def information(n: Any, alpha: Any, draws: int, seed: int, flip: Any = 0, field_noise: Any = 0) -> xr.Dataset:
    """I = ⟨−log₂ P_σ⟩ over codes of random inputs, eq. (22), and ⟨log₂ P_σ⟩ over random codes, eq. (16).

    With noise, I is less by the entropy of the noise. A code then has no domain, so the second mean is NaN.
    """

    def cell(n: int, alpha: float, flip: float, field_noise: float) -> dict[str, Any]:
        p, is_noisy = patterns_at(n, alpha), bool(flip or field_noise)
        key = {N: n, P: p, FLIP: flip, FIELD_NOISE: field_noise}
        rng = np.random.default_rng(stream(seed, "information", key))
        sampler = sampler_for(draws, rng)
        if is_noisy:
            samples = (
                np.array([noisy.information_sample(n, p, rng, flip, field_noise) for _ in range(draws)]) / n
            )
        else:
            samples = np.array([_information_sample(n, p, rng, sampler) for _ in range(draws)]) / n
        random_labellings = (
            rng.standard_normal((p, n))
            for _ in range(draws if not is_noisy and separable_share(n, p) > RARE else 0)
        )
        log_volumes = (
            np.array(
                [
                    -surprisal(rows, sampler)
                    for rows in random_labellings
                    if p <= n or max_margin(rows) is not None
                ]
            )
            / n
        )
        capacity = log_domains(n, p) / n
        return {
            "p": np.int64(p),
            **estimate("information", samples),
            **estimate("redundancy", capacity - samples),
            **estimate("random_label_entropy", log_volumes),
            "capacity": capacity,
            "separable_draws": np.int64(len(log_volumes)),
            "information_theory": gaussian_saddle(p / n, flip=flip, field_noise=field_noise)[0],
            "random_label_theory": math.nan if is_noisy else gardner_saddle(p / n)[0],
            "failed": np.int64(np.isnan(samples).sum() + np.isnan(log_volumes).sum()),
        }

    return sweep(cell, {N: n, ALPHA: alpha, FLIP: flip, FIELD_NOISE: field_noise}, INFORMATION)


def audit(n: Any, alpha: Any, draws: int, seed: int) -> xr.Dataset:
    """Both estimators on the same domains: the bias of expectation propagation, in the total."""

    def cell(n: int, alpha: float) -> dict[str, Any]:
        p = patterns_at(n, alpha)
        rng = np.random.default_rng(stream(seed, "audit", {N: n, P: p}))
        sampled, propagated = np.empty((2, draws))
        for i in range(draws):
            rows = in_span(signed_patterns(n, p, rng)[0])[0]
            sampled[i] = -monte_carlo_volume(rows, rng).bits
            propagated[i] = -propagate(rows).log_volume / LN2
        return {"p": np.int64(p), **estimate("bias", propagated - sampled), "surprise": sampled.mean()}

    return sweep(cell, {N: n, ALPHA: alpha}, AUDIT)


def decoding(decoder: Any, n: Any, alpha: Any, draws: int, seed: int) -> xr.Dataset:
    """Encode random inputs and decode them again. All decoders see the same codes."""

    def cell(decoder: str, n: int, alpha: float) -> dict[str, Any]:
        p = patterns_at(n, alpha)
        rng = np.random.default_rng(stream(seed, "decoding", {N: n, P: p}))
        errors, wrong = np.empty((2, draws))
        for i in range(draws):
            rows, source = signed_patterns(n, p, rng)
            guess = decoded(rows, decoder)
            errors[i], wrong[i] = angle(guess, source) / np.pi, np.heaviside(-rows @ guess, 1).mean()
        return {
            "p": np.int64(p),
            **estimate("error", errors),
            "training_error": wrong.mean(),
            "bayes_error": generalisation_error(math.sqrt(gaussian_saddle(p / n)[1])),
            "failed": np.int64(np.isnan(errors).sum()),
        }

    return sweep(cell, {DECODER: decoder, N: n, ALPHA: alpha}, DECODING)
