"""Splits inside a split's training samples. They set its thresholds just as the final model's are set."""

from collections.abc import Sequence

from glassbiome.data.dataset import Inputs
from glassbiome.data.roster import Roster
from glassbiome.models.scoring.thresholds import threshold_folds
from glassbiome.validation.splits import Split

PREFIX = "thresholds_"


def threshold_splits(splits: Sequence[Split], roster: Roster, seed: int) -> list[Split]:
    """The inner splits of each left-out cohort's and the external split; without the former, of one repeat of cv.

    An inner split has its outer split's scheme after `PREFIX`, its cohort, and its fold as `repeat`.
    """
    schemes = {"external", "lopo" if any(split.scheme == "lopo" for split in splits) else "cv"}
    samples, inner = roster.dataset(Inputs()), []
    for outer in (split for split in splits if split.scheme in schemes and split.repeat == 0):
        rows, values = outer.train, outer.train_values
        for fold, (train, test) in enumerate(threshold_folds(samples.training(rows, values), seed)):
            parts = rows[train], values[train], rows[test], values[test]
            inner.append(Split(PREFIX + outer.scheme, outer.cohort, outer.fold, fold, *parts))
    return inner
