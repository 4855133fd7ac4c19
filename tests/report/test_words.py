"""Symbols are defined and typeset, and users' words stay as they are."""

import re

import pytest

from thermolearn.pipeline.config.registry import models_by_kind, modules_named
from thermolearn.report.symbols import glossaries_for
from thermolearn.report.typeset import SUBSCRIPTED, with_scripts, with_subscripts
from thermolearn.study.claims import claims_in
from thermolearn.study.glossary import glossaries_in


def symbols_in(text):
    return {found[0] for found in SUBSCRIPTED.finditer(text)} | set(re.findall("[α-οσ-ωΓ-Ω]", text))


def test_the_claims_greek_and_subscripted_symbols_are_defined():
    glossaries = glossaries_in(modules_named("glossary")).values()
    undefined = {}
    for claim in claims_in(modules_named("claims")):
        author = claim.paper.split()[0]
        defined = symbols_in(
            " ".join(symbol for one in glossaries if author in one.source for symbol in one.symbols)
        )
        used = symbols_in(" ".join([claim.statement, claim.paper_value, claim.criterion, claim.note]))
        undefined |= dict.fromkeys(used - defined, claim.name)
    assert not undefined


@pytest.mark.parametrize(
    ("kind", "words", "papers", "symbols"),
    [
        ("committee", "specialisation d, k", [], {"d", "k"}),
        ("training", "F = z < 1", [], {"F", "z"}),
        ("single_weight", "heat ΔQ", ["S. Goldt"], {"ΔQ"}),
        ("domains", "number of domains Δ", ["J.-P. Nadal"], {"Δ(N, p)"}),
    ],
)
def test_a_study_gets_the_symbols_and_the_paper_of_its_own_model(kind, words, papers, symbols):
    figure = {"title": "", "caption": "", "words": words, "maps": None}
    study = {"name": "mine", "model": models_by_kind()[kind], "description": "", "parameters": ""}
    study |= {"symbols": {"k": "the stiffness"}, "figures": [figure]}
    (found,) = glossaries_for([study], [], glossaries_in(modules_named("glossary")))
    assert set(found.symbols) == symbols
    assert [found.source.partition(" and ")[0]] * found.is_paper == papers


def test_typesetting():
    assert with_scripts("ν̃_c < 2^p, G^(−β)") == "ν̃<sub>c</sub> &lt; 2<sup>p</sup>, G<sup>−β</sup>"
    assert with_subscripts("Q_ex <b> a_b field_noise", {"Q_ex"}) == "Q<sub>ex</sub> &lt;b&gt; a_b field_noise"
