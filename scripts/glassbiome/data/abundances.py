"""A table of abundances, closed so that each sample sums to one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Abundances:
    """Closing uses each sample alone, so one table serves every split without a leak."""

    proportions: np.ndarray  # samples x features
    totals: np.ndarray  # each sample's sum in the user's units
    are_counts: np.ndarray  # for each sample: is every value a whole number?
    features: Sequence[str]

    @classmethod
    def close(cls, values: np.ndarray, features: Sequence[str]) -> Self:
        """Close samples x features. An empty sample stays all zeros.

        Dividing in double precision and storing in single rounds away the trace of the user's units,
        so counts, percentages and fractions give the same table.
        """
        proportions = np.zeros(values.shape, np.float32)
        totals = np.zeros(len(values))
        are_counts = np.zeros(len(values), bool)
        step = max(1, 2**22 // max(1, values.shape[1]))
        for start in range(0, len(values), step):
            rows = slice(start, start + step)
            block = np.array(values[rows], np.float64, order="C")
            are_counts[rows] = (block == np.round(block)).all(axis=1)
            totals[rows] = block.sum(axis=1)
            proportions[rows] = block / np.where(totals[rows] > 0, totals[rows], 1)[:, None]
        return cls(proportions, totals, are_counts, features)

    def take(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The proportions of some samples and features."""
        return take(self.proportions, rows, columns)

    def seen(self, rows: np.ndarray) -> np.ndarray:
        """For each feature: does any of these samples have it?"""
        seen = np.zeros(len(self.features), bool)
        for row in rows:
            seen |= self.proportions[row] > 0
        return seen

    def share_on(self, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The share of each of these samples that falls on the `features` marked True."""
        others = np.flatnonzero(~features)
        return np.array([max(0, 1 - self.proportions[row, others].sum(dtype=np.float64)) for row in rows], float)


def take(table: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`table[rows][:, columns]`, without copying whole rows of a wide table."""
    if table.shape[1] <= 10 * len(columns):
        return table.take(rows, axis=0).take(columns, axis=1)
    return table[np.ix_(rows, columns)]
