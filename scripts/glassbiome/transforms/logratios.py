"""Log-ratios of strictly positive parts: the centred log-ratio and balances."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform


def clr(parts: np.ndarray) -> np.ndarray:
    """Centred log-ratios of samples x parts: ln x minus its mean over the sample."""
    logs = np.log(parts)
    return logs - logs.mean(axis=1, keepdims=True)


def variation(parts: np.ndarray) -> np.ndarray:
    """Parts x parts: the variance of ln(x_i / x_j)."""
    return _sums_of_squares(parts) / (len(parts) - 1)


def theta(parts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Parts x parts: the share of the sum of squares of ln(x_i / x_j) that lies within the classes."""
    total = _sums_of_squares(parts)
    within = _sums_of_squares(parts[labels]) + _sums_of_squares(parts[~labels])
    shares = np.divide(within, total, out=np.ones_like(total), where=total > 0)
    np.fill_diagonal(shares, 0)
    return shares


def principal_partition(parts: np.ndarray) -> np.ndarray:
    """Parts x balances, +1 for a numerator and -1 for a denominator, from Ward clustering of the variation."""
    return _partition(variation(parts), "ward")


def distal_partition(parts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The two- and three-part balances of a tree that joins the parts whose ratios best tell the classes apart.

    Quinn and Erb 2020. It uses the labels, so it belongs inside a model's `fit`.
    """
    partition = _partition(theta(parts, labels), "complete")
    return partition[:, np.abs(partition).sum(axis=0) <= 3]


def balance_basis(partition: np.ndarray) -> np.ndarray:
    """Parts x balances B, such that ln(x) @ B is sqrt(rs / (r + s)) times the difference of mean logs."""
    above, below = partition > 0, partition < 0
    r, s = above.sum(axis=0), below.sum(axis=0)
    return np.sqrt(r * s / (r + s)) * (above / r - below / s)


def _sums_of_squares(parts: np.ndarray) -> np.ndarray:
    logs = np.log(parts, dtype=np.float64)
    logs -= logs.mean(axis=0)
    products = logs.T @ logs
    squares = np.diag(products)
    return np.maximum(squares[:, None] + squares - 2 * products, 0)


def _partition(distances: np.ndarray, method: str) -> np.ndarray:
    """One balance for each merge of the tree, the root first."""
    members = [[part] for part in range(len(distances))]
    partition = np.zeros((len(distances), len(distances) - 1), np.int64)
    for merge, (left, right) in enumerate(linkage(squareform(distances, checks=False), method)[:, :2].astype(int)):
        partition[members[left], merge] = 1
        partition[members[right], merge] = -1
        members.append(members[left] + members[right])
    return partition[:, ::-1]
