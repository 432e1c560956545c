"""Held-out scores by cohort, and the bootstrap of subjects that gives every statistic of them its interval."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd

from glassbiome.data.concordance import concordance
from glassbiome.study.roster import Roster
from glassbiome.validation.results import Results
from glassbiome.validation.splits import CASE, OTHER, named_rng

Draws = np.ndarray  # a statistic on the data themselves, then on each bootstrap draw


class Bootstrap:
    """Subjects drawn with replacement within cohort and label.

    Every model is judged on the same draws, so the difference of two statistics is paired. The intervals cover the
    choice of subjects in these cohorts, not the choice of cohorts.
    """

    def __init__(self, roster: Roster, draws: int = 1000, seed: int = 0) -> None:
        self.roster = roster
        people = roster.sheet.groupby(roster.subjects)
        kinds = people["cohort"].min() + "/" + people["condition"].min() + "/" + people["condition"].max()
        self._counts = np.ones((len(kinds), draws + 1), np.uint8)
        for kind, members in kinds.groupby(kinds).indices.items():
            rng = named_rng(seed, str(kind))
            self._counts[members, 1:] = rng.multinomial(len(members), [1 / len(members)] * len(members), draws).T

    def apply(self, statistic: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> Draws:
        """`statistic` takes weights, rows x draws, and gives a value for each draw."""
        step = max(1, 2**21 // max(1, len(rows)))
        subjects, starts = self.roster.subjects[rows], range(0, self._counts.shape[1], step)
        return np.concatenate([statistic(self._counts[subjects, at : at + step].astype(float)) for at in starts])

    def auroc(self, scores: pd.DataFrame, strata: np.ndarray | None = None) -> Draws:
        """Over pairs that one fit scored: for cv this is the folds' mean AUROC, weighted by their pairs.

        Pooling the folds' scores instead would compare the intercepts of different fits.
        """
        groups = scores["split"].to_numpy()
        if strata is not None:
            groups = groups * (strata.max() + 1) + strata[scores["row"]]
        values, cases = scores["score"].to_numpy(), (scores["label"] == CASE).to_numpy()
        return self.apply(lambda weights: concordance(values, cases, groups, weights), scores["row"].to_numpy())


def by_cohort(scores: pd.DataFrame, roster: Roster) -> Iterator[tuple[str, pd.DataFrame]]:
    """The scores of cases and controls, by the cohort that they belong to."""
    known = scores[scores["label"] != OTHER]
    for _, part in known.groupby(roster.cohorts[known["row"]]):
        yield roster.cohort_names[roster.cohorts[part["row"].iloc[0]]], part


def mean_aurocs(results: Results, roster: Roster) -> pd.Series:
    """For each repeat, the mean over cohorts of the AUROC."""
    scores = results.scores[results.scores["label"] != OTHER]
    repeats = results.fits.set_index("split")["repeat"].loc[scores["split"]].to_numpy()
    values, cases, splits = scores["score"].to_numpy(), (scores["label"] == CASE).to_numpy(), scores["split"].to_numpy()
    cells = scores.groupby([repeats, roster.cohorts[scores["row"]]]).indices.values()
    aurocs = [(repeats[at[0]], concordance(values[at], cases[at], splits[at])) for at in cells]
    return pd.DataFrame(aurocs, columns=["repeat", "auroc"]).groupby("repeat")["auroc"].mean().dropna()


def average(statistics: Iterable[Draws]) -> Draws:
    """The mean of those that are defined."""
    defined = [draws for draws in statistics if not np.isnan(draws[0])]
    return np.mean(defined, axis=0) if defined else np.full(1, np.nan)


def interval(draws: Draws, name: str = "auroc") -> dict[str, float]:
    """The statistic and its 95% percentile interval, as columns. The AUROC's are `ci_low` and `ci_high`."""
    resampled = draws[1:][~np.isnan(draws[1:])]
    low, high = np.percentile(resampled, [2.5, 97.5]) if len(resampled) else (np.nan, np.nan)
    prefix = "ci" if name == "auroc" else name
    return {name: draws[0], f"{prefix}_low": low, f"{prefix}_high": high}
