"""The bootstrap of subjects, which gives every statistic of held-out scores its interval."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from glassbiome.data.metrics import subgroups
from glassbiome.data.outcome import Comparison, Outcome
from glassbiome.data.roster import Roster
from glassbiome.validation.held_out import score_matrix
from glassbiome.validation.splits import named_rng

Draws = np.ndarray  # a statistic on the data themselves, then on each bootstrap draw


class Bootstrap:
    """Subjects drawn with replacement within cohort and label.

    Every model is judged on the same draws, so the difference of two statistics is paired. The intervals cover the
    choice of subjects in these cohorts, not the choice of cohorts.
    """

    def __init__(self, roster: Roster, draws: int = 1000, seed: int = 0) -> None:
        self.roster = roster
        label = roster.sheet["condition"] if roster.outcome.has_classes else ""
        people = roster.sheet.assign(label=label).groupby(roster.subjects)
        kinds = people["cohort"].min() + "/" + people["label"].min() + "/" + people["label"].max()
        self._counts = np.ones((len(kinds), draws + 1), np.uint8)
        for kind, members in kinds.groupby(kinds).indices.items():
            rng = named_rng(seed, str(kind))
            self._counts[members, 1:] = rng.multinomial(len(members), [1 / len(members)] * len(members), draws).T

    def statistics(self, scores: pd.DataFrame, outcome: Outcome | None = None) -> dict[str, Draws]:
        """All the outcome's statistics. Only samples that one fit scored are compared with each other.

        Pooling the folds' scores instead would compare the intercepts of different fits.
        """
        judged, matrix = (outcome or self.roster.outcome).with_values(scores["value"].to_numpy()), score_matrix(scores)
        return self._apply(lambda comparison: judged.statistics(matrix, comparison), scores, scores["split"].to_numpy())

    def metric(self, scores: pd.DataFrame, strata: np.ndarray | None = None) -> Draws:
        """The outcome's metric alone. With a stratum for each of the roster's samples, comparisons stay within it."""
        judged, matrix = self.roster.outcome.with_values(scores["value"].to_numpy()), score_matrix(scores)
        groups = scores["split"].to_numpy()
        groups = groups if strata is None else subgroups(groups, strata[scores["row"]])
        return self._apply(lambda comparison: {"": judged.metric(matrix, comparison)}, scores, groups)[""]

    def interval(self, draws: Draws, name: str | None = None) -> dict[str, float]:
        """The statistic and its 95% interval, as columns. The metric's bounds are `ci_low` and `ci_high`."""
        metric = self.roster.outcome.metric_name
        resampled, name = draws[1:][~np.isnan(draws[1:])], name or metric
        low, high = np.percentile(resampled, [2.5, 97.5]) if len(resampled) else (np.nan, np.nan)
        return dict(zip(interval_columns(name, metric), (draws[0], low, high), strict=True))

    def intervals(self, statistics: Mapping[str, Draws]) -> dict[str, float]:
        """The columns of several statistics."""
        return {key: value for name, draws in statistics.items() for key, value in self.interval(draws, name).items()}

    def _apply(
        self, measure: Callable[[Comparison], dict[str, np.ndarray]], scores: pd.DataFrame, groups: np.ndarray
    ) -> dict[str, Draws]:
        subjects, step = self.roster.subjects[scores["row"]], max(1, 2**19 // max(1, len(scores)))
        pieces = [
            measure(Comparison(groups, self._counts[subjects, start : start + step].astype(float)))
            for start in range(0, self._counts.shape[1], step)
        ]
        return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def interval_columns(name: str, metric: str = "") -> list[str]:
    """The names of a statistic and of its bounds."""
    prefix = "ci" if name == metric else name
    return [name, f"{prefix}_low", f"{prefix}_high"]


def average(statistics: Iterable[Draws]) -> Draws:
    """The mean of those that are defined."""
    defined = [draws for draws in statistics if not np.isnan(draws[0])]
    return np.mean(defined, axis=0) if defined else np.full(1, np.nan)
