"""The broad patterns in which samples differ: the most variable features, and principal components."""

import numpy as np
from scipy.linalg import eigh

from glassbiome.data.abundances import Abundances

MOST_FEATURES = 4_000  # ample to tell samples apart
_CELLS = 2**23


def most_variable(table: Abundances, rows: np.ndarray, power: float) -> np.ndarray:
    """The features whose shares, raised to this power, vary most among these samples."""
    pieces = np.array_split(np.arange(len(table.features)), 1 + len(rows) * len(table.features) // _CELLS)
    spread = np.concatenate([(table.take(rows, piece) ** np.float32(power)).std(axis=0) for piece in pieces])
    return np.sort(np.argsort(-spread, kind="stable")[: min(MOST_FEATURES, (spread > 1e-6).sum())])


def principal_components(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The leading singular values of samples x features, and their axes as components x features."""
    wide = values.shape[1] > len(values)
    products = values @ values.T if wide else values.T @ values
    squares, vectors = eigh(products, subset_by_index=[max(len(products) - count, 0), len(products) - 1])
    sizes, axes = np.sqrt(np.maximum(squares[::-1], 1e-12)), vectors.T[::-1]
    axes = axes @ values / sizes[:, None] if wide else axes
    # An axis may point either way; its largest loading is made positive, so that results can be reproduced.
    return sizes, axes * np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1, keepdims=True), axis=1))
