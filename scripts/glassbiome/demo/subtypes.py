"""A simulated disease with subtypes, each of which raises taxa of its own, for tests and benchmarks of DeepCoDA."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class SubtypeStudy:
    """Counts and the truth."""

    counts: pd.DataFrame  # samples x taxa
    subtypes: np.ndarray  # each sample's subtype, from 0; -1 for a control
    markers: list[list[str]]  # each subtype's taxa

    @property
    def cases(self) -> np.ndarray:
        return self.subtypes >= 0

    def share_matched(self, contrasts: pd.DataFrame, sizes: pd.DataFrame) -> float:
        """The share of cases whose largest of `sizes`, samples x contrasts, is that of their subtype's contrast.

        A subtype's contrast is the one of contrasts x taxa that rests most on its markers. If two subtypes have the
        same one, the model has not told them apart, and the share is 0.
        """
        loadings = contrasts.abs().div(contrasts.abs().sum(axis=1), axis=0)
        own = np.array([loadings[taxa].sum(axis=1).idxmax() for taxa in self.markers])
        if len(set(own)) < len(own):
            return 0.0
        subtypes = pd.Series(self.subtypes, self.counts.index)[sizes.index]
        return float((sizes.idxmax(axis=1) == own[subtypes])[subtypes >= 0].mean())


def simulate_subtypes(
    samples: int, taxa: int = 100, markers: Sequence[int] = (5, 5), effect: float = 1.5, seed: int = 0
) -> SubtypeStudy:
    """Log-normal abundances, counted at uneven depths. Every other sample is a case, of a random subtype.

    `markers` says how many of the commoner taxa each subtype raises by `effect`, in natural logs, which is also in
    standard deviations.
    """
    rng = np.random.default_rng(seed)
    subtypes = np.where(np.arange(samples) % 2, rng.integers(len(markers), size=samples), -1)
    usual = rng.normal(0, 1.5, taxa)
    logs = usual + rng.normal(size=(samples, taxa))
    planted = rng.choice(np.argsort(-usual)[: max(sum(markers), taxa // 2)], sum(markers), replace=False)
    groups = np.split(planted, np.cumsum(markers)[:-1])
    for subtype, group in enumerate(groups):
        logs[np.ix_(subtypes == subtype, group)] += effect
    shares = np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True)
    counts = rng.poisson(shares * 50 * taxa * rng.lognormal(0, 0.4, (samples, 1)))
    names = np.char.mod("taxon%d", np.arange(taxa))
    return SubtypeStudy(pd.DataFrame(counts, columns=names), subtypes, [names[group].tolist() for group in groups])
