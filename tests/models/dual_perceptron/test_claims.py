"""Wrong models, run through the real code, must change the verdicts."""

from dataclasses import replace

import numpy as np
import pytest

from claim_checks import verdict
from models.dual_perceptron.wrong_data import WRONG
from thermolearn.models.dual_perceptron.science import (
    arrangement,
    best_couplings,
    curves,
    filters,
    random_patterns,
    resources,
    storage,
    transmission,
    vapnik,
)
from thermolearn.models.dual_perceptron.science.machines import MACHINES


def counts():
    return random_patterns.counts(
        [2, 3], [2, 3, 4, 5], ["zero", "fixed"], ["gaussian", "binary"], draws=2, seed=0
    )


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("domain_count", "reproduced after a correction"),
        ("perceptron_saturates", "reproduced after a correction"),
        ("vc_dimension", "reproduced"),
    ],
)
def test_a_perceptron_with_a_dead_input_has_too_few_domains(name, right, monkeypatch):
    assert verdict(name, counts()) == right
    real = arrangement.homogeneous
    monkeypatch.setattr(arrangement, "homogeneous", lambda xi, threshold: real(xi[:, 1:], threshold))
    assert verdict(name, counts()) == "not reproduced"


def test_the_recount_agrees_with_the_enumeration_and_stops_at_its_limit(monkeypatch):
    table = random_patterns.counts([1, 2, 4], [1, 3, 7], ["zero", "fixed", "learnable"], ["gaussian"], 1, 0)
    assert (table.recounted == table.enumerated_max).all()
    monkeypatch.setattr(random_patterns, "MAX_RECOUNT", 10)
    assert verdict("domain_count", counts()) == "not tested"


def test_a_hidden_threshold_gives_degenerate_patterns_too_many_domains(monkeypatch):
    assert verdict("degenerate_patterns", counts()) == "reproduced"
    monkeypatch.setattr(
        random_patterns, "domains", lambda xi, threshold: arrangement.domains(xi, "learnable")
    )
    assert verdict("degenerate_patterns", counts()) == "not reproduced"


def test_hidden_inputs_transmit_more_than_the_capacity(monkeypatch):
    def judged():
        random = transmission.information([10], [4], draws=30, seed=0)
        return verdict("information_below_capacity", random, best_couplings.infomax([2], [3], starts=2))

    assert judged() == "reproduced"
    real = transmission.signed_patterns
    monkeypatch.setattr(transmission, "signed_patterns", lambda n, p, rng: real(8 * n, p, rng))
    assert judged() == "not reproduced"


def few_bits():
    return resources.information([1, 3], [0, 0.6], [3], [2, 32], draws=2, seed=0)


@pytest.mark.parametrize("wrong_bias", [lambda bias: 0, np.sqrt], ids=["too little", "too much"])
def test_a_source_of_another_bias_misses_its_entropy(wrong_bias, monkeypatch):
    assert verdict("source_bound", few_bits()) == "reproduced"
    real = resources.domain_weights
    monkeypatch.setattr(resources, "domain_weights", lambda xi, bits, bias: real(xi, bits, wrong_bias(bias)))
    assert verdict("source_bound", few_bits()) == "not reproduced"


def test_bits_with_inputs_of_their_own_exceed_the_capacity(monkeypatch):
    assert verdict("resource_bound", few_bits()) == "reproduced"
    real, random = resources.domain_weights, np.random.default_rng(0)

    def separate_inputs(patterns, bits, bias):
        return real(random.standard_normal((len(patterns), patterns.shape[1] * bits)), 1, bias)

    monkeypatch.setattr(resources, "domain_weights", separate_inputs)
    assert verdict("resource_bound", few_bits()) == "not reproduced"


@pytest.mark.parametrize("seed", range(8))
def test_the_search_goes_past_a_bound_that_is_too_low(seed, monkeypatch):
    """Rectangles shatter four points. Told that they do not, the search meets 15 domains and must go on."""

    def searched():
        return vapnik.growth(["rectangles"], [4, 5], draws=3, steps=500, seed=seed)

    assert verdict("sauer_bound", searched()) == "reproduced"
    monkeypatch.setitem(MACHINES, "rectangles", replace(MACHINES["rectangles"], vc_dimension=3))
    assert searched().growth.values.tolist() == [[16, 28]]
    assert verdict("sauer_bound", searched()) == "not reproduced"


def test_a_machine_of_a_higher_dimension_rises_above_the_universal_curve(monkeypatch):
    def judged():
        table = vapnik.growth(["intervals"], [2, 8], draws=3, steps=10)
        return verdict("universal_curve", table, curves.capacity(4))

    assert judged() == "reproduced"
    monkeypatch.setitem(MACHINES, "intervals", replace(MACHINES["committee"], vc_dimension=2))
    assert judged() == "not reproduced"


def test_hebbs_rule_does_not_decode(monkeypatch):
    def judged():
        return verdict("decoding_converges", transmission.decoding(["perceptron"], [10], [3], 5, 0))

    assert judged() == "reproduced"
    real = transmission.decoded
    monkeypatch.setattr(transmission, "decoded", lambda rows, decoder: real(rows, "hebb"))
    assert judged() == "not reproduced"


@pytest.mark.parametrize(
    "wrong_domains",
    [lambda xi: arrangement.domains(xi[:, 1:]), lambda xi: arrangement.domains(xi, "learnable")],
    ids=["a dead input", "a hidden threshold"],
)
def test_another_perceptron_stores_too_little_or_too_much(wrong_domains, monkeypatch):
    def table():
        return storage.information([3, 4], [3], draws=2, seed=0)

    assert verdict("stored_information", table()) == "reproduced"
    assert verdict("stored_information", WRONG["stored_information"](table())) == "not reproduced"
    monkeypatch.setattr(storage, "domains", wrong_domains)
    assert verdict("stored_information", table()) == "not reproduced"


def test_the_verdict_on_filters_follows_their_counts(monkeypatch):
    def table():
        return filters.counts(["generic", "local"], [4, 5], [2], draws=2, seed=0)

    name, real = "translation_invariant_capacity", filters.shifted_filters
    assert verdict(name, table()) == "reproduced after a correction"
    assert verdict(name, WRONG[name](table())) == "not reproduced"
    monkeypatch.setattr(filters, "shifted_filters", lambda shape, *rest: real("local", *rest))
    assert verdict(name, table()) == "reproduced"
    monkeypatch.setattr(filters, "recount", lambda xi, threshold: arrangement.recount(xi, "learnable"))
    assert verdict(name, table()) == "not reproduced"
