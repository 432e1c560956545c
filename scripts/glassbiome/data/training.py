"""What a model is given to learn from, and what it gives back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from glassbiome.data.abundances import Abundances


@dataclass(frozen=True)
class Training:
    """The rows of a table that one fit may see. The other arrays follow `rows`."""

    rows: np.ndarray
    labels: np.ndarray  # True for a case
    cohorts: np.ndarray  # integer codes
    subjects: np.ndarray  # integer codes
    fixed_terms: np.ndarray | None = None  # terms chosen elsewhere, in place of screening

    def subset(self, keep: np.ndarray) -> Self:
        """The same, for some of the rows."""
        return type(self)(self.rows[keep], self.labels[keep], self.cohorts[keep], self.subjects[keep], self.fixed_terms)

    @cached_property
    def balancing_weights(self) -> np.ndarray:
        """Row weights, averaging 1, under which every cohort has the overall share of cases.

        The cohort then says nothing about the label, so a feature that only marks a cohort earns nothing.
        A cohort with one class weighs nothing, and a single cohort weighs 1 throughout. These are overlap
        weights (Li, Morgan and Zaslavsky 2018).
        """
        overall = self.labels.mean()
        within = np.bincount(self.cohorts, self.labels)[self.cohorts] / np.bincount(self.cohorts)[self.cohorts]
        weights = np.where(self.labels, (1 - within) * overall, within * (1 - overall))
        return weights / weights.mean() if weights.any() else weights

    @property
    def log_odds(self) -> float:
        """The score of a model that knows only the share of cases."""
        return float(np.log(self.labels.sum() / (~self.labels).sum()))


class Scorer(Protocol):
    """A fitted model."""

    def score(self, table: Abundances, rows: np.ndarray) -> np.ndarray:
        """The log-odds of being a case, for some rows of a table with the training table's features."""


@dataclass(frozen=True)
class Fit:
    """A fitted model, and the terms that it uses."""

    model: Scorer
    terms: np.ndarray  # positions in the estimator's `terms(table)`
    relevance: np.ndarray  # each term's mean absolute effect on the training rows
    direction: np.ndarray  # +1 where more of the term means case, -1 for control, 0 if unknown
    passed: int = -1  # how many terms passed a false discovery rate of 5%; -1 for a model that does not test
