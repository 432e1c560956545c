import numpy as np

from glassbiome.transforms.bins import DETECTED, find_steps, graded_cuts, quantile_cuts

VALUES = np.array([[0, 0, 0, 0, 0, 7], [1, 2, 3, 4, 5, 6], [0, 0, 0, 2, 4, 6.12345]], np.float32).T


def test_graded_cuts_divide_the_carriers():
    cuts = graded_cuts(VALUES, 3)
    np.testing.assert_allclose(cuts, [[DETECTED] * 3, [DETECTED, 2.5, 4.5], [DETECTED, 3, 5.06]], rtol=1e-6)
    assert find_steps(VALUES, cuts).T.tolist() == [[0, 0, 0, 0, 0, 3], [1, 1, 2, 2, 3, 3], [0, 0, 0, 1, 2, 3]]


def test_quantile_cuts_divide_all_the_samples():
    assert quantile_cuts(VALUES, 2).tolist() == [[np.inf], [3.5], [1]]
