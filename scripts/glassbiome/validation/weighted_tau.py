"""Vigna's hyperbolic weighted tau between pairs of sparse relevance vectors.

It equals `scipy.stats.weightedtau` on the full vectors. The features that neither fit selected all tie at the
bottom, so their weights have a closed sum, and the cost depends only on how many were selected.
"""

import numpy as np

MOST_PAIRS = 500  # which give the mean to about 0.005


def pairwise_tau(relevances: np.ndarray, features: int) -> np.ndarray:
    """For each pair of rows of fits x features, or for a fixed random choice among very many pairs.

    Of all the `features`, columns of zeros may be left out.
    """
    pairs = np.array(np.triu_indices(len(relevances), 1))
    if pairs.shape[1] > MOST_PAIRS:
        pairs = np.random.default_rng(0).choice(pairs, MOST_PAIRS, replace=False, axis=1)
    x, y = relevances[pairs]
    either = (x > 0) | (y > 0)
    used = np.argsort(~either, axis=1, kind="stable")[:, : either.sum(axis=1).max(initial=0)]
    x, y = np.take_along_axis(x, used, axis=1), np.take_along_axis(y, used, axis=1)

    # For each feature, a sum over all the others: of agreement in order, and of differences in x and in y.
    by_x, by_y = _orders(x), _orders(y)
    sums = np.array([(one * other).sum(axis=2) for one, other in ((by_x, by_y), (by_x, by_x), (by_y, by_y))])
    above_zero = np.array([(x > 0) & (y > 0), x > 0, y > 0])
    weights = 1 / np.arange(1, features + 1)
    zeros = weights[used.shape[1] :]
    taus = []
    for first, second in ((x, y), (y, x)):  # a pair of features weighs 1 / (1 + rank) of one, plus that of the other
        own = weights[np.argsort(np.lexsort((-second, -first)), axis=1)]
        xy, xx, yy = (own * sums + (own * len(zeros) + zeros.sum()) * above_zero).sum(axis=2)
        taus.append(xy / np.sqrt(np.where(xx * yy > 0, xx * yy, np.nan)))
    return np.mean(taus, axis=0)


def _orders(values: np.ndarray) -> np.ndarray:
    """Pairs x features x features: +1, 0 or -1 as the first feature's value is above, at or below the second's."""
    first, second = values[:, :, None], values[:, None, :]
    return (first > second).view(np.int8) - (first < second).view(np.int8)
