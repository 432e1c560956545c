"""A table that holds only a small model's own markers, each as a share of the whole sample, as an assay gives them.

Such a table must not be closed, and a sample in which every marker is absent is a valid one.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glassbiome.data.abundances import Abundances
from glassbiome.errors import UserError
from glassbiome.models.scoring.markers import Markers
from glassbiome.models.scoring.renamed import match_renamed
from glassbiome.models.scoring.summary import ProfileSummary
from glassbiome.notes import note
from glassbiome.spelling import listing

MOST_MARKERS = 50  # of a model whose own table is recognised unasked
NEARLY_ALL = 0.9  # markers that hold more of a usual sample cannot be told from a whole profile
_ROUNDING = 1.01


def marker_names(columns: Sequence[str], markers: Markers, features: Sequence[str]) -> dict[str, str]:
    """For each column that is a marker or one of its members, that one's name in the model."""
    own = dict.fromkeys([*markers, *(features[member] for members in markers.values() for member in members)])
    exact = {name: name for name in columns if name in own}
    return exact | match_renamed([name for name in columns if name not in own], own)


def holds_only_markers(
    columns: Sequence[str], markers: Markers, features: Sequence[str], summary: ProfileSummary | None
) -> bool:
    """Does the table list most of the markers of a small model, and nothing else?"""
    if not summary or not 0 < len(markers) <= MOST_MARKERS or summary.marker_total > NEARLY_ALL:
        return False
    names = marker_names(columns, markers, features)
    return len(names) == len(columns) and 2 * len(_unlisted(set(names.values()), markers, features)) < len(markers)


def read_marker_table(
    samples: pd.DataFrame,
    markers: Markers,
    features: Sequence[str],
    summary: ProfileSummary | None,
    total: float | None,
) -> Abundances:
    """Samples x markers as the model's profile. `total` is what a whole sample sums to, such as 100.

    A clade may be given as its members or as itself, in which case its share is put on its first member.
    """
    names = marker_names(list(samples.columns), markers, features)
    given = samples[list(names)].T.groupby(list(names.values())).sum().T
    if unlisted := _unlisted(set(given.columns), markers, features):
        raise UserError(
            f"The table holds only the model's markers, but not {listing(unlisted)}. Add each, with 0 where it is "
            "absent, or give the whole profile."
        )
    values = np.zeros((len(samples), len(features)))
    positions = pd.Index(features).get_indexer(given.columns)
    values[:, positions[positions >= 0]] = given.to_numpy()[:, positions >= 0]
    for clade in sorted(given.columns[positions < 0], key=lambda name: len(markers[name])):
        rest = given[clade].to_numpy() - values[:, markers[clade]].sum(axis=1)
        # A member that is also in a smaller marker must keep its own level.
        smaller = {at for members in markers.values() if len(members) < len(markers[clade]) for at in members}
        values[:, min(markers[clade], key=smaller.__contains__)] += np.maximum(rest, 0)
    total = total or _find_total(values, markers, summary)
    if (over := values.sum(axis=1) > _ROUNDING * total).any():
        raise UserError(f"The markers of {listing(samples.index[over])} sum to more than the total of {total:g}.")
    everyone = np.ones(len(values))
    return Abundances((values / total).astype(np.float32), total * everyone, (values % 1 == 0).all(axis=1), features)


def _unlisted(listed: set[str], markers: Markers, features: Sequence[str]) -> list[str]:
    return [name for name, members in markers.items() if listed.isdisjoint([name, *(features[at] for at in members)])]


def _find_total(values: np.ndarray, markers: Markers, summary: ProfileSummary | None) -> float:
    """100 or 1. Anything that could be read in two ways is refused."""
    sums = values.sum(axis=1)[values.any(axis=1)]
    total = 100 if (sums > _ROUNDING).any() else 1
    problem = None
    if (sums > 100 * _ROUNDING).any() or (len(sums) and (values % 1 == 0).all()):
        problem = "its values look like counts, which do not tell how large the whole sample was"
    elif len(sums) and np.allclose(sums, total, rtol=_ROUNDING - 1):
        problem = f"each sample sums to {total}, as if it had been rescaled over the markers alone"
    elif len(sums) and total == 1 and summary:
        levels = np.column_stack([values[:, members].sum(axis=1) for members in markers.values()])
        ratios = (levels / np.where(summary.level > 0, summary.level, np.inf)).ravel()
        # As fractions these would be ten times the usual levels, which is nearer to percentages.
        if ratios.any() and np.log10(ratios[ratios > 0]).mean() > 1:
            problem = "its values could be fractions or percentages"
    if problem:
        raise UserError(
            f"The table holds only the model's markers, but {problem}. Give each as a share of the whole sample, and "
            "say what a whole sample sums to: `--total 100` for percentages, or `--total 1` for fractions."
        )
    units = "percentages" if total == 100 else "fractions"
    note(f"The table holds only the model's markers. They were read as {units} of the whole sample (see --total).")
    return total
