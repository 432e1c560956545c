"""DeepCoDA's transformer: choose the parts that its contrasts may use, and replace their zeros."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from glassbiome.data.abundances import Abundances
from glassbiome.data.training import Training
from glassbiome.transforms.screening import screen
from glassbiome.transforms.zeros import ZeroReplacer


@dataclass(frozen=True)
class Parts:
    """One training set, free of zeros."""

    training: Training
    columns: np.ndarray  # positions among the table's features, strongest first
    zeros: ZeroReplacer
    positive: np.ndarray  # the training rows x columns


def prepare_parts(
    table: Abundances, trainings: Sequence[Training], max_features: int | None, zeros: str, by_cohort: bool
) -> Iterator[Parts]:
    """Fit the transformer on each training set."""
    for training, screened in zip(trainings, screen(table.proportions, trainings, by_cohort=by_cohort), strict=True):
        columns = screened.top(max_features or len(table.features))
        proportions, totals = table.take(training.rows, columns), table.totals[training.rows]
        replacer = ZeroReplacer.fit(proportions, totals, zeros)
        replacer.require_counts(table.are_counts[training.rows])
        yield Parts(training, columns, replacer, replacer.replace(proportions, totals, training=True))
