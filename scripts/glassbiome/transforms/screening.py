"""Screening: which terms differ between cases and controls, for many training sets in a few matrix products."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from glassbiome.data.training import Training

Transform = Callable[[np.ndarray], np.ndarray]
_CELLS = 2**20  # of any one matrix in the inner loop, which then stays near the processor
_BATCH_CELLS = 2**25  # of the statistics held at once


def eighth_root(proportions: np.ndarray) -> np.ndarray:
    """Close to a logarithm among the values seen, with a step down to zero, as ranks would give.

    Unlike a logarithm it needs no pseudocount, and unlike ranks it uses no other sample, so it is computed once.
    """
    return np.sqrt(np.sqrt(np.sqrt(proportions)))


def log_ppm(proportions: np.ndarray) -> np.ndarray:
    """log(1 + x), with x in parts per million."""
    return np.log1p(proportions * 1e6)


@dataclass(frozen=True)
class Screen:
    """One training set's statistics."""

    z: np.ndarray  # for each term; positive if higher in cases, NaN if it cannot be tested
    freedom: int  # rows minus cohorts

    def top(self, count: int) -> np.ndarray:
        """The strongest terms, strongest first. Equals keep the table's order."""
        strength = np.nan_to_num(np.abs(self.z), nan=-1)
        count = min(count, len(strength))
        least = np.partition(strength, -count)[-count] if count else np.inf
        terms = np.flatnonzero(strength >= max(least, 0))
        return terms[np.argsort(-strength[terms], kind="stable")][:count]

    def passing(self, fdr: float) -> int:
        """How many terms pass Benjamini and Hochberg's procedure. With one cohort the test is the ANOVA F test."""
        strength = np.abs(self.z[~np.isnan(self.z)]) if self.freedom > 1 else np.zeros(0)
        tested, count = len(strength), -1
        # The procedure's answer is the largest k with k p-values under k fdr / tested, so narrow down to it.
        while 0 < len(strength) != count:
            count = len(strength)
            t = stdtrit(self.freedom - 1, fdr * count / tested / 2)
            strength = strength[strength >= np.sqrt(self.freedom * t**2 / (t**2 + self.freedom - 1))]
        return len(strength)


def screen(
    values: np.ndarray, trainings: Sequence[Training], transform: Transform = eighth_root, by_cohort: bool = True
) -> Iterator[Screen]:
    """Test each column of samples x terms in each training set, comparing cases with controls of their own cohort.

    With u the transformed values, z = sum(y - mean y) u / sqrt(var), summed over cohorts, where var is the exact
    variance under shuffling within cohorts. A term needs two samples that have it.
    """
    size = max(1, min(256, _BATCH_CELLS // values.shape[1]))
    for start in range(0, len(trainings), size):
        batch = trainings[start : start + size]
        strata = _strata(len(values), batch, by_cohort)
        freedom = sum((stratum.freedom for stratum in strata), np.zeros(len(batch), int))
        z = np.empty((len(batch), values.shape[1]), np.float32)  # single precision makes near-equals equal
        width = max(64, _CELLS // max(8 * len(batch), *(len(stratum.rows) for stratum in strata), 1))
        for first in range(0, values.shape[1], width):
            z[:, first : first + width] = _statistics(values[:, first : first + width], strata, transform, len(batch))
        for training, row, degrees in zip(batch, z, freedom, strict=True):
            if training.fixed_terms is not None:
                row[np.setdiff1d(np.arange(len(row)), training.fixed_terms)] = np.nan
            yield Screen(row, int(degrees))


@dataclass(frozen=True)
class _Stratum:
    """One cohort, in the training sets that hold both its classes. Rows outside a set have weight zero in it."""

    rows: np.ndarray
    sets: np.ndarray
    used: np.ndarray  # sets x rows, 0 or 1
    residuals: np.ndarray  # sets x rows: the label minus its mean
    freedom: np.ndarray  # for every set of the batch


def _strata(samples: int, batch: Sequence[Training], by_cohort: bool) -> list[_Stratum]:
    cohorts = np.full((len(batch), samples), -1)
    labels = np.zeros((len(batch), samples), bool)
    for position, training in enumerate(batch):
        cohorts[position, training.rows] = training.cohorts if by_cohort else 0
        labels[position, training.rows] = training.outcome.values
    strata = []
    for cohort in np.unique(cohorts[cohorts >= 0]):
        inside = cohorts == cohort
        inside &= ((inside & labels).any(axis=1) & (inside & ~labels).any(axis=1))[:, None]
        sets, rows = np.flatnonzero(inside.any(axis=1)), np.flatnonzero(inside.any(axis=0))
        if len(sets):
            used = inside[np.ix_(sets, rows)].astype(np.float64)
            cases = labels[np.ix_(sets, rows)] * used
            residuals = cases - used * cases.sum(axis=1, keepdims=True) / used.sum(axis=1, keepdims=True)
            strata.append(_Stratum(rows, sets, used, residuals, np.maximum(inside.sum(axis=1) - 1, 0)))
    return strata


def _statistics(values: np.ndarray, strata: list[_Stratum], transform: Transform, sets: int) -> np.ndarray:
    difference, variance, seen = np.zeros((3, sets, values.shape[1]))
    for stratum in strata:
        block = values[stratum.rows]
        u = transform(block).astype(np.float64)
        n = stratum.used.sum(axis=1, keepdims=True)
        squares = stratum.used @ (u * u)
        spread = squares - (stratum.used @ u) ** 2 / n
        spread *= spread > 1e-11 * squares  # what is left of a constant is rounding
        difference[stratum.sets] += stratum.residuals @ u
        variance[stratum.sets] += spread * ((stratum.residuals**2).sum(axis=1, keepdims=True) / (n - 1))
        seen[stratum.sets] += stratum.used.astype(np.float32) @ (block > 0).astype(np.float32)
    return np.divide(
        difference, np.sqrt(variance), out=np.full_like(variance, np.nan), where=(variance > 0) & (seen > 1)
    )
