"""A statistic of held-out scores with its 95% interval. docs/methods.md gives the reasons for the interval's form."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from glassbiome.data.outcome import Limits

Z = 1.959964  # of a two-sided 95% interval


@dataclass(frozen=True)
class Estimate:
    """A statistic on the data themselves, and on each draw of a bootstrap."""

    draws: np.ndarray
    fits: frozenset[int] = frozenset()  # the splits whose scores it rests on
    limits: Limits | None = None  # of a bounded statistic, such as the AUROC

    @property
    def value(self) -> float:
        return float(self.draws[0])

    @property
    def defined(self) -> bool:
        return not np.isnan(self.value)

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The paired difference."""
        return Estimate(self.draws - other.draws, self.fits)

    def at_least(self, chance_variance: float) -> Self:
        """The estimate, given that shuffled outcomes made it vary this much."""
        if self.limits is None or not chance_variance / self._sharing > self.limits.chance_variance:
            return self
        return replace(self, limits=self.limits._replace(chance_variance=chance_variance / self._sharing))

    def interval(self) -> tuple[float, float]:
        resampled = self.draws[1:][~np.isnan(self.draws[1:])]
        if not (self.defined and len(resampled)):
            return np.nan, np.nan
        if self.limits is None:
            low, high = self.value + np.sqrt(self._sharing) * (np.percentile(resampled, [2.5, 97.5]) - self.value)
            return low, high
        # Wilson's interval, for the number of independent trials that would vary as much. A bootstrap of a few
        # subjects varies too little, and not at all around a perfect score, so chance sets a floor.
        lowest, span = self.limits.lowest, 1 - self.limits.lowest
        share = np.clip((self.value - lowest) / span, 0, 1)
        seen = resampled.var() / (share * (1 - share)) if 1e-9 < share < 1 - 1e-9 else 0
        trials = span**2 / max(seen, 4 * self.limits.chance_variance) / self._sharing
        centre, margin = trials * share + Z**2 / 2, Z * np.sqrt(trials * share * (1 - share) + Z**2 / 4)
        low, high = lowest + span * np.clip(np.array([centre - margin, centre + margin]) / (trials + Z**2), 0, 1)
        return min(low, self.value), max(high, self.value)

    @property
    def _sharing(self) -> int:
        """The factor on the variance where several fits train on each other's test samples.

        A chance likeness between two samples then counts twice, once as each is tested, and a bootstrap of fixed
        scores takes the two for independent.
        """
        return 2 if len(self.fits) > 1 else 1


def average(estimates: Iterable[Estimate]) -> Estimate:
    """The mean of those that are defined. They must be of different samples."""
    defined = [each for each in estimates if each.defined]
    if not defined:
        return Estimate(np.full(1, np.nan))
    draws = np.array([each.draws for each in defined])
    # A draw may miss all that a small cohort can compare; that cohort then keeps its own value.
    mean = np.where(np.isnan(draws), draws[:, :1], draws).mean(axis=0)
    limits = defined[0].limits
    if limits is not None:
        variance = sum(each.limits.chance_variance for each in defined if each.limits) / len(defined) ** 2
        limits = limits._replace(chance_variance=variance)
    return Estimate(mean, frozenset().union(*(each.fits for each in defined)), limits)
