import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassbiome.errors import UserError
from glassbiome.transforms.zeros import METHODS, ZeroReplacer


@pytest.fixture
def counts(oracle):
    return oracle("zeros_counts").to_numpy(float)


def replaced(counts, method, **options):
    totals = counts.sum(axis=1)
    proportions = counts / totals[:, None]
    return ZeroReplacer.fit(proportions, totals, method).replace(proportions, totals, training=True, **options)


def as_counts(positive, counts):
    """Rescaled so that the observed counts are kept."""
    return positive * (counts.max(axis=1) / positive[np.arange(len(counts)), counts.argmax(axis=1)])[:, None]


@pytest.mark.parametrize("method", ["czm", "gbm"])
def test_count_methods_match_zcompositions(oracle, counts, method):
    adjusted = replaced(counts, method)
    np.testing.assert_allclose(adjusted, oracle(f"zeros_{method}_prop_adjust"), rtol=1e-9)
    np.testing.assert_allclose(as_counts(adjusted, counts), oracle(f"zeros_{method}_pcounts_adjust"), rtol=1e-9)
    np.testing.assert_allclose(
        replaced(counts, method, adjust=False), oracle(f"zeros_{method}_prop_noadjust"), rtol=1e-9
    )


def test_multiplicative_matches_zcompositions(oracle, counts):
    np.testing.assert_allclose(replaced(counts, "multiplicative"), oracle("zeros_multrepl_prop"), rtol=1e-9)


def test_a_limit_of_one_read_matches_zcompositions(oracle, counts):
    for row, expected in zip(counts[:, None], oracle("zeros_multrepl_counts_dl1").to_numpy(), strict=True):
        replacer = ZeroReplacer("multiplicative", np.full(6, 1 / row.sum()), np.zeros(0), 0)
        np.testing.assert_allclose(
            as_counts(replacer.replace(row / row.sum(), row.sum(axis=1)), row)[0], expected, rtol=1e-9
        )


@given(st.integers(0, 10**6), st.sampled_from(METHODS))
def test_rows_stay_closed_and_observed_ratios_are_kept(seed, method):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.lognormal(0, 2, (12, 8))).astype(float)
    counts[:2] += 1
    counts[:, 0] += 1
    positive = replaced(counts, method)
    assert (positive > 0).all()
    np.testing.assert_allclose(positive.sum(axis=1), 1)
    np.testing.assert_allclose(as_counts(positive, counts)[counts > 0], counts[counts > 0])


def test_limits_that_sum_past_one_leave_every_part_positive():
    positive = replaced(np.eye(5) * 10, "multiplicative")
    np.testing.assert_allclose(np.diag(positive), 0.5)
    np.testing.assert_allclose(positive[0, 1:], 0.125)


@pytest.mark.parametrize("method", ["czm", "gbm"])
def test_count_methods_refuse_other_units(method):
    replacer = ZeroReplacer.fit(np.full((2, 2), 0.5), np.ones(2), method)
    with pytest.raises(UserError, match="needs counts"):
        replacer.require_counts(np.array([True, False]))
