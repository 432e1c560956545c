"""Fitted glass-box models as plain arrays: log-odds = intercept + the sum of named contributions.

The estimators, validation and `glassbiome predict` all score with these, and they need only NumPy.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from glassbiome.data.abundances import Abundances
from glassbiome.transforms.clades import sum_members
from glassbiome.transforms.zeros import ZeroReplacer


@dataclass(frozen=True)
class AdditiveModel(ABC):
    """Positive means case throughout."""

    intercept: float
    terms: list[str]

    @abstractmethod
    def contributions(self, table: Abundances, rows: np.ndarray) -> np.ndarray:
        """Samples x terms, in log-odds."""

    def score(self, table: Abundances, rows: np.ndarray) -> np.ndarray:
        """The log-odds of being a case."""
        return self.intercept + self.contributions(table, rows).sum(axis=1)


@dataclass(frozen=True)
class ShapeModel(AdditiveModel):
    """An EBM: each term is a step function of one feature's proportion, or of a clade's."""

    members: list[list[int]]  # the features that each term sums
    cuts: list[np.ndarray]  # a proportion equal to a cut belongs to the step above it
    steps: list[np.ndarray]  # one more than cuts

    def contributions(self, table: Abundances, rows: np.ndarray) -> np.ndarray:
        values = sum_members(table, rows, self.members)
        contributions = np.empty(values.shape)
        for term, (cuts, steps) in enumerate(zip(self.cuts, self.steps, strict=True)):
            contributions[:, term] = steps[cuts.searchsorted(values[:, term], side="right")]
        return contributions


@dataclass(frozen=True)
class ContrastModel(AdditiveModel):
    """DeepCoDA: each term is a log-contrast z times a weight w that is computed from the sample's own contrasts.

    z = coefficients @ (ln x - centre) + offsets, and w = outer @ relu(inner @ z + inner_bias) + outer_bias.
    """

    parts: np.ndarray  # the features whose zeros are replaced; a part in no contrast has coefficients of zero
    zeros: ZeroReplacer
    centre: np.ndarray
    coefficients: np.ndarray  # contrasts x parts
    offsets: np.ndarray
    inner: np.ndarray  # hidden units x contrasts; a linear model has no hidden units
    inner_bias: np.ndarray
    outer: np.ndarray  # contrasts x hidden units
    outer_bias: np.ndarray

    def values(self, table: Abundances, rows: np.ndarray) -> np.ndarray:
        """Samples x contrasts: z."""
        self.zeros.require_counts(table.are_counts[rows])
        positive = self.zeros.replace(table.take(rows, self.parts).astype(np.float64), table.totals[rows])
        return _apply(self.coefficients, np.log(positive) - self.centre) + self.offsets

    def weights(self, values: np.ndarray) -> np.ndarray:
        """Samples x contrasts: w."""
        return _apply(self.outer, np.maximum(_apply(self.inner, values) + self.inner_bias, 0)) + self.outer_bias

    def contributions(self, table: Abundances, rows: np.ndarray) -> np.ndarray:
        values = self.values(table, rows)
        return self.weights(values) * values


def probability(log_odds: np.ndarray) -> np.ndarray:
    """The logistic function, without overflow."""
    return np.exp(-np.logaddexp(0, -log_odds))


def _apply(matrix: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """`samples @ matrix.T`. BLAS would round a sample differently alone and in a batch; einsum does not."""
    return np.einsum("sj,ij->si", samples, matrix)
