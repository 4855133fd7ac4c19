import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import thermolearn as tl
from thermolearn import duality
from thermolearn.models.dual_perceptron.science import analysis, ensembles, transmission
from thermolearn.models.dual_perceptron.science.best_couplings import information_and_gradient
from thermolearn.models.dual_perceptron.science.separation import max_margin, max_margin_plane

GOLDEN = (1 + 5**0.5) / 2
SOLIDS = {
    "cube_diagonals": [[1, 1, 1], [1, 1, -1], [1, -1, 1], [-1, 1, 1]],
    "axes_and_diagonal": [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]],
    "icosahedron_axes": [np.roll([0, s, GOLDEN], k) for s in (1, -1) for k in range(3)],
}


def test_exact_information(reference):
    cases = [(np.array(SOLIDS[row.normals], float), row) for row in reference("exact_N3").itertuples()]
    for row in reference("exact_N2").itertuples():
        angles = np.radians(np.array(row.normal_angles_deg.split(), float))
        cases.append((np.column_stack([np.cos(angles), np.sin(angles)]), row))
    for patterns, row in cases:
        found = duality.analyse(patterns)
        assert found.domain_count == row.domains
        assert found.information.item() == pytest.approx(row.entropy_bits, rel=1e-7)
        assert information_and_gradient(patterns)[0] == pytest.approx(row.entropy_bits, rel=1e-7)


def test_three_patterns_in_many_dimensions(reference, rng):
    for row in reference("exact_p3_orthants").itertuples():
        gram = np.array([[1, row.r12, row.r13], [row.r12, 1, row.r23], [row.r13, row.r23, 1]])
        values, vectors = np.linalg.eigh(gram)
        patterns = vectors * np.sqrt(values.round(14)) @ np.linalg.qr(rng.normal(size=(7, 3)))[0].T
        found = [2 ** duality.log_volume(patterns, [1, *s]).bits for s in itertools.product([1, 0], repeat=2)]
        assert found == pytest.approx([row.P_ppp, row.P_ppm, row.P_pmp, row.P_pmm], rel=1e-7)


@given(arrays(int, st.tuples(st.integers(1, 7), st.integers(1, 3)), elements=st.integers(-2, 2)))
def test_volumes_of_degenerate_patterns_fill_the_sphere(patterns):
    found = duality.analyse(patterns)
    assert found.volume.sum().item() == pytest.approx(1, abs=1e-12)
    assert found.information <= found.capacity + 1e-12 <= found.capacity_bound + 2e-12


def test_monte_carlo_is_unbiased_and_propagation_close(rng):
    patterns = rng.normal(size=(8, 3))
    labels = duality.encode(patterns, [1, 0, 0])
    exact = duality.log_volume(patterns, labels)
    runs = np.array([duality.log_volume(patterns, labels, "monte_carlo", seed)[:2] for seed in range(40)])
    assert exact.method == "exact"
    assert abs(runs[:, 0].mean() - exact.bits) < 4 * runs[:, 1].mean() / 40**0.5
    assert runs[:, 0].std() == pytest.approx(runs[:, 1].mean(), rel=0.4)
    assert abs(exact.bits - duality.log_volume(patterns, labels, "propagation").bits) < 0.1


def test_an_ordering_of_twelve_couplings():
    """J₁ < J₂ < ... < J₁₂ has probability 1/12!."""
    patterns, exact = np.diff(np.eye(12), axis=0), -math.log2(math.factorial(12))
    sampled = duality.log_volume(patterns, np.ones(11), "monte_carlo")
    assert abs(sampled.bits - exact) < 4 * sampled.se
    assert abs(duality.log_volume(patterns, np.ones(11), "propagation").bits - exact) < 0.1


def test_propagation_is_exact_for_orthogonal_patterns_and_ignores_repeats():
    found = duality.log_volume(np.tile(np.eye(30), (3, 1)), np.zeros(90), "propagation")
    assert found.bits == pytest.approx(-30)


def test_contradictory_labels_have_no_volume():
    assert duality.log_volume([[1, 2], [2, 4]], [1, 0]).bits == -math.inf
    assert duality.log_volume([[1, 2], [0, 0]], [1, 1]).bits == -math.inf
    assert duality.log_volume([[1, 2], [0, 0]], [1, 0]).bits == -1


def test_the_audit_finds_little_bias():
    cell = transmission.audit(10, 3, draws=12, seed=1)
    assert abs(cell.bias) < 4 * cell.bias_se < 0.15


def test_random_patterns_in_the_plane(reference):
    for row in reference("exact_N2_random").itertuples():
        cell = transmission.information(2, row.p / 2, draws=150, seed=1)
        assert abs(2 * cell.information - row.mean_entropy_bits) <= 8 * cell.information_se
        assert 2 * cell.capacity.item() == pytest.approx(row.capacity_bits)


def test_finite_networks_approach_the_replica_theory():
    table = transmission.information(80, [0.5, 1, 3], draws=30, seed=1)
    assert not table.failed.any()
    assert (abs(table.information - table.information_theory) < 4 * table.information_se).all()
    below = table.sel(alpha=[0.5, 1])
    assert (
        abs(below.random_label_entropy - below.random_label_theory) < 4 * below.random_label_entropy_se
    ).all()
    assert table.random_label_entropy.sel(alpha=3).isnull()


def test_correlated_inputs_follow_the_theory_in_each_ensemble():
    names = ["gaussian", "orthogonal", "translation", "all_pass"]
    table = ensembles.information(names, 0.8, [0, 1, 2], 40, 2, draws=40, seed=1)
    assert (abs(table.information - table.information_theory) < 4 * table.information_se).all()
    assert (table.information.idxmax("exponent") == 1).all()


@pytest.mark.parametrize("ensemble", ["translation", "all_pass"])
def test_invariant_couplings_depend_on_distance_alone(rng, ensemble):
    rows = ensembles.white_couplings(ensemble, 12, 4, rng)
    assert np.array_equal(rows[1:], np.roll(rows[:-1], 3, axis=1))


def test_decoders_rank_as_measured_elsewhere():
    known = {"hebb": 0.228, "perceptron": 0.190, "max_margin": 0.185, "posterior_mean": 0.172}
    table = transmission.decoding(list(known), 100, 2, draws=40, seed=1)
    assert (abs(table.error - list(known.values())) < 4 * np.hypot(table.error_se, 0.002)).all()
    assert table.error.idxmin() == "posterior_mean"
    assert (table.training_error > 0).values.tolist() == [True, False, False, False]


def test_the_posterior_mean_is_the_centre_of_the_domain(rng):
    patterns, inputs = rng.normal(size=(6, 5)), rng.normal(size=(200_000, 5))
    codes = duality.encode(patterns, inputs)
    centre = inputs[(codes == codes[0]).all(axis=1)].mean(axis=0)
    assert duality.decode(patterns, codes[0]) @ centre / np.linalg.norm(centre) > 0.999


def test_the_gradient_of_the_information(rng):
    for n in (2, 3):
        patterns, step = rng.normal(size=(7, n)), 1e-6 * rng.normal(size=(7, n))
        change = information_and_gradient(patterns + step)[0] - information_and_gradient(patterns - step)[0]
        assert change == pytest.approx(2 * (information_and_gradient(patterns)[1] * step).sum(), rel=1e-5)


def test_infomax_finds_equal_angles_and_the_icosahedron():
    table = duality.infomax([2, 3], [4, 6])
    assert table.redundancy.sel(n=2).values == pytest.approx(0, abs=1e-9)
    assert table.information.sel(n=3).values == pytest.approx([3.66554566, 4.65973787], abs=1e-6)
    best = table.sel(n=3, p=6)
    assert duality.analyse(best.couplings.values).information.item() == pytest.approx(best.information.item())
    assert best.worst_optimum < best.information - 0.01


def test_the_estimators_of_the_information_agree(rng, monkeypatch):
    patterns = rng.normal(size=(9, 3))
    exact = duality.analyse(patterns).information
    for limit, value, method in (
        ("MAX_EXACT_DOMAINS", -1, "frequencies"),
        ("COMMON", 3000, "sampled exact volumes"),
    ):
        monkeypatch.setattr(analysis, limit, value)
        found = duality.analyse(patterns)
        assert found.information_method == method
        assert abs(found.information - exact) < 4 * found.information_se


def test_many_domains_are_estimated_without_a_list(rng):
    patterns = rng.normal(size=(80, 40))
    with pytest.raises(tl.InputError, match="list_domains=False"):
        duality.analyse(patterns)
    found = duality.analyse(patterns, duality.encode(patterns, np.ones(40)), list_domains=False, draws=30)
    assert (found.information_method, found.volume_method, found.status) == (
        "monte_carlo",
        "monte_carlo",
        "ok",
    )
    assert abs(found.information - 40 * duality.typical_information(2)) < 4 * found.information_se
    assert "capacity" not in found


@pytest.mark.parametrize(("labels", "margin"), [([0, 0, 1, 1], 1), ([1, 0, 0, 0], 0.5), ([1] * 4, math.inf)])
def test_the_margin_with_a_threshold_is_a_distance(labels, margin):
    found = duality.analyse([[100], [101], [103], [104]], labels, "learnable")
    assert found.margin == pytest.approx(margin)
    assert (found.stability.min("pattern") <= found.margin + 1e-9).all()


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("n", [1, 2, 5, 40])
def test_the_widest_plane_lies_halfway_between_the_classes(rng, n, scale):
    for _ in range(10):
        patterns = scale * (rng.normal(size=(30, n)) * np.geomspace(1, 100, n) + 1000)
        height = patterns @ rng.normal(size=n)
        labels = np.where(height > np.quantile(height, rng.uniform(0.05, 0.95)), 1, -1)
        gaps = (patterns[labels > 0, None] - patterns[labels < 0]).reshape(-1, n)
        *J, theta = max_margin_plane(patterns, labels)
        margin = (labels * (patterns @ J - theta)).min() / np.linalg.norm(J)
        assert margin == pytest.approx((gaps @ max_margin(gaps)).min() / 2, rel=1e-6)


def test_logic_gates():
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    both = duality.analyse(corners, [0, 0, 0, 1], "learnable")
    assert (both.domain_count, both.separable) == (14, 1)
    assert both.couplings.sel(decoder="max_margin").values == pytest.approx(np.array([2, 2, 3]) / 17**0.5)
    assert both.margin.item() == pytest.approx(8**-0.5)
    assert both.training_error.sel(decoder="perceptron") == 0
    either = duality.analyse(corners, [0, 1, 1, 0], "learnable")
    assert (either.separable, either.log_volume) == (0, -math.inf)
    assert either.couplings.isnull().all()
    assert all(v.attrs.keys() == {"long_name", "units"} for v in both.variables.values())


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: duality.decode(np.eye(2), [1, 2]), "labels has the values '1, 2'"),
        (lambda: duality.decode(np.eye(3), [1, 0, -1]), "Use 0 and 1, or -1 and 1"),
        (lambda: duality.decode(np.eye(2), [1]), "each of the 2 patterns"),
        (lambda: duality.decode([[1], [1]], [1, 0]), "not separable"),
        (lambda: duality.encode(np.eye(2), [1, 2, 3]), "couplings has the shape"),
        (lambda: duality.log_volume(np.eye(4), np.ones(4), "exact"), "rank up to 3"),
        (lambda: duality.infomax(4, 5), "n = 4"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(tl.InputError, match=words):
        call()
