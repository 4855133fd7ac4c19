"""Symbols are defined and typeset, and users' words stay as they are."""

import re

from thermolearn.pipeline.registry import modules_named
from thermolearn.report.typeset import SUBSCRIPTED, with_scripts, with_subscripts
from thermolearn.study.claims import claims_in
from thermolearn.study.glossary import glossaries_in


def symbols_in(text):
    return {found[0] for found in SUBSCRIPTED.finditer(text)} | set(re.findall("[α-οσ-ωΓ-Ω]", text))


def test_the_claims_greek_and_subscripted_symbols_are_defined():
    glossaries = glossaries_in(modules_named("glossary"))
    undefined = {}
    for claim in claims_in(modules_named("claims")):
        author = claim.paper.split()[0]
        defined = symbols_in(
            " ".join(symbol for one in glossaries if author in one.source for symbol in one.symbols)
        )
        used = symbols_in(" ".join([claim.statement, claim.paper_value, claim.criterion, claim.note]))
        undefined |= dict.fromkeys(used - defined, claim.name)
    assert not undefined


def test_typesetting():
    assert with_scripts("ν̃_c < 2^p, G^(−β)") == "ν̃<sub>c</sub> &lt; 2<sup>p</sup>, G<sup>−β</sup>"
    assert with_subscripts("Q_ex <b> a_b field_noise", {"Q_ex"}) == "Q<sub>ex</sub> &lt;b&gt; a_b field_noise"
