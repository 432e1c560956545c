"""Matching a new table to the features that a model was trained on."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from glassbiome.data.abundances import Abundances
from glassbiome.errors import UserError
from glassbiome.tables.profiles import profile_kind

LEAST_COVERAGE = 0.2  # below it, a score would describe a sliver of the sample
GOOD_COVERAGE = 0.8


def align(samples: pd.DataFrame, features: Sequence[str], seen: np.ndarray) -> tuple[Abundances, np.ndarray]:
    """Close samples x features over `features`, an absent one being zero, and give each sample's coverage.

    Coverage is the share of the sample's abundance that falls on the features `seen` in a training sample.
    """
    names = samples.columns.astype(str)
    if names.has_duplicates:
        raise UserError(f"The feature {names[names.duplicated()][0]!r} appears twice; sum or rename its columns.")
    given = samples.to_numpy(np.float64)
    if not (valid := np.isfinite(given) & (given >= 0)).all():
        row, column = np.argwhere(~valid)[0]
        raise UserError(
            f"Sample {samples.index[row]!r}, feature {names[column]!r}: {given[row, column]} is not an abundance. "
            "Give counts or proportions, with 0 for an absent feature."
        )
    positions = names.get_indexer(pd.Index(features))
    values = np.zeros((len(given), len(features)))
    values[:, positions >= 0] = given[:, positions[positions >= 0]]
    table = Abundances.close(values, features)
    totals = given.sum(axis=1)
    matched = np.minimum(table.totals / np.where(totals > 0, totals, 1), 1)
    return table, matched * table.share_on(seen, np.arange(len(given)))


def require_coverage(coverage: np.ndarray, given: Iterable[object], features: Sequence[str]) -> None:
    """Refuse a table in which no sample is described by the model's features."""
    if coverage.max() >= LEAST_COVERAGE:
        return
    names = [str(name) for name in given]
    raise UserError(
        f"The table does not fit the model: at most {coverage.max():.0%} of any sample falls on the model's features. "
        f"The model takes {profile_kind(features)} features such as {features[0]!r}; the table has "
        f"{profile_kind(names)} features such as {names[0]!r}. Give samples x features, from the same profiler, "
        "database and rank as the training table."
    )
