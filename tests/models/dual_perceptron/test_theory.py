import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import thermolearn as tl
from thermolearn import duality
from thermolearn.models.dual_perceptron.science import binary, cover, curves, ensembles, replica

THRESHOLDS = ("zero", "fixed", "learnable")


def bayes(alpha):
    return math.acos(math.sqrt(replica.teacher_overlap(alpha))) / math.pi


def gibbs(alpha):
    return math.acos(replica.teacher_overlap(alpha)) / math.pi


def per_coupling(n, threshold="zero"):
    return lambda alpha: duality.log_domains(n, round(alpha * n), threshold) / n


@pytest.mark.parametrize(
    ("file", "column", "function"),
    [
        ("capacity", "c_bits", duality.capacity),
        ("capacity", "cover_N20_bits", per_coupling(20)),
        ("capacity", "cover_N100_bits", per_coupling(100)),
        ("capacity", "cover_N1000_bits", per_coupling(1000)),
        ("capacity", "eq5_N100_bits", per_coupling(100, "fixed")),
        ("above_capacity", "error_floor", cover.error_floor),
        ("above_capacity", "error_RS", replica.symmetric_error),
        ("information", "i_bits", duality.typical_information),
        ("information", "q", replica.teacher_overlap),
        ("information", "eps_bayes", bayes),
        ("information", "eps_gibbs", gibbs),
        ("information", "i_tight_frame_bits", replica.orthogonal_information),
        ("gardner_entropy", "l_bits", duality.random_label_entropy),
        ("gardner_entropy", "q", lambda alpha: replica.gardner_saddle(alpha)[1]),
        ("gardner_capacity", "alpha_c", replica.critical_load),
        ("binary_inputs", "i_bits", binary.binary_information),
        ("binary_inputs", "c_random_RS_bits", binary.binary_capacity),
    ],
)
def test_check_values(reference, file, column, function):
    rows = reference(file)
    assert [function(x) for x in rows.iloc[:, 0]] == pytest.approx(list(rows[column]), rel=1e-7)


def test_two_level_spectra(reference):
    for row in reference("information_two_level").itertuples():
        spectrum = np.where(np.arange(10) < 10 * row.fraction_high, row.ratio, 1)
        assert duality.typical_information(row.alpha, spectrum) == pytest.approx(row.i_bits, rel=1e-7)
        assert replica.gaussian_saddle(row.alpha, spectrum)[1] == pytest.approx(row.q, rel=1e-7)


def test_constants(reference):
    known, large = dict(reference("constants").values), 1e7
    found = {
        "alpha_c_spherical": replica.critical_load(0),
        "alpha_c_binary_krauth_mezard": binary.freezing(0).alpha,
        "q_at_krauth_mezard": binary.freezing(0).q,
        "alpha_binary_teacher": binary.freezing(1).alpha,
        "q_at_binary_teacher": binary.freezing(1).q,
        "alpha_binary_spinodal": binary.spinodal(),
        "i_minus_log2_alpha_limit_bits": duality.typical_information(large) - math.log2(large),
        "c_minus_log2_alpha_limit_bits": duality.capacity(large) - math.log2(large),
        "alpha_times_eps_gibbs_limit": 1e4 * gibbs(1e4),
        "alpha_times_eps_bayes_limit": 1e4 * bayes(1e4),
    }
    assert found == pytest.approx({name: known[name] for name in found}, rel=1e-6)
    load = known["alpha_where_RS_storage_exceeds_c"]
    assert replica.symmetric_error(load) == pytest.approx(cover.error_floor(load), rel=1e-7)


def test_counts(reference):
    for row in reference("cover_counts").itertuples():
        counts = [duality.count_domains(row.N, row.p, threshold) for threshold in THRESHOLDS]
        assert counts == [row.zero_threshold, row.eq5_fixed_threshold, row.learnable_threshold]
        assert cover.separable_share(row.N, row.p) == pytest.approx(row.p_separable, rel=1e-7)


@given(st.integers(2, 1500), st.integers(2, 9000), st.sampled_from(THRESHOLDS))
def test_counts_obey_the_recursion_and_match_their_logarithm(n, p, threshold):
    count = duality.count_domains(n, p, threshold)
    assert count == duality.count_domains(n, p - 1, threshold) + duality.count_domains(
        n - 1, p - 1, threshold
    )
    assert duality.log_domains(n, p, threshold) == pytest.approx(math.log2(count), rel=1e-13)


@pytest.mark.parametrize("alpha", [1.5, 2, 2.00001, 3, 500])
@pytest.mark.parametrize("threshold", THRESHOLDS)
def test_huge_networks_reach_equation_11(alpha, threshold):
    assert per_coupling(10**12, threshold)(alpha) == pytest.approx(duality.capacity(alpha), abs=1e-10)


def test_the_slope_of_i_is_the_entropy_of_one_more_output(reference):
    for row in reference("information").itertuples():
        low, high = duality.typical_information([row.alpha - 1e-4, row.alpha + 1e-4]).values
        assert (high - low) / 2e-4 == pytest.approx(row.di_dalpha_bits, rel=1e-6)


@given(st.floats(1e-3, 1e3), st.lists(st.floats(1e-3, 1e3), min_size=1, max_size=6))
def test_whitening_is_best_and_orthogonal_couplings_are_better(alpha, spectrum):
    white = duality.typical_information(alpha)
    assert 0 < duality.typical_information(alpha, spectrum) <= white * (1 + 1e-9)
    assert white < replica.orthogonal_information(alpha) <= duality.capacity(alpha)


def test_the_spectral_formula_gives_gaussian_couplings_from_the_marchenko_pastur_law():
    alpha, theta = 3.0, np.linspace(0, np.pi, 400)[1:-1]
    spectrum = 1 + alpha + 2 * math.sqrt(alpha) * np.cos(theta)
    found = replica.frame_information(alpha, spectrum, np.sin(theta) ** 2 / spectrum)
    assert found == pytest.approx(duality.typical_information(alpha), rel=1e-9)


def test_random_filters_lie_between_independent_and_orthogonal_couplings():
    for alpha in (1, 2, 30):
        values = [ensembles.typical(name, alpha, 0.8, 1) for name in ("gaussian", "translation", "all_pass")]
        assert values[0] < values[1] < values[2] == pytest.approx(replica.orthogonal_information(alpha))
    assert math.isnan(ensembles.typical("translation", 1.5, 0.8, 1))


def test_a_scalar_gives_a_float_and_a_sequence_a_labelled_array():
    assert type(duality.capacity(3)) is type(duality.typical_information(np.float32(0))) is float
    curve = duality.capacity([4, 1])
    assert curve.sel(alpha=1) == 1
    assert curve.units == "bit" and curve.long_name.endswith("(in bits per coupling)")
    assert duality.random_label_entropy([0, 2, 3]).values.tolist() == [0, -math.inf, -math.inf]


def test_the_tables_hold_the_curves(reference):
    row = reference("information").set_index("alpha").loc[2]
    table = curves.information(4).sel(alpha=2)
    assert [table.information, table.bayes_error, table.gibbs_error] == pytest.approx(
        [row.i_bits, row.eps_bayes, row.eps_gibbs]
    )
    table = curves.capacity(4, [20]).sel(alpha=2, n=20)
    assert [table.capacity, table.finite_capacity, table.separable, table.margin] == pytest.approx(
        [2, 1.95, 0.5, 0]
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: duality.capacity(-1), "alpha = -1"),
        (lambda: duality.typical_information([1, math.nan]), "alpha = nan"),
        (lambda: duality.typical_information(1, [1, -1]), "spectrum"),
        (lambda: duality.count_domains(2.5, 3), "n = 2.5"),
        (lambda: duality.count_domains(2, 3, "fixd"), "Did you mean 'fixed'"),
        (lambda: duality.count_domains(10**9, 10**10), "log_domains"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(tl.InputError, match=words):
        call()


def test_every_public_name_is_a_call():
    assert all(callable(getattr(duality, name)) for name in duality.__all__)
