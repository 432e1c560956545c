"""A panel's points, laid out to be added up by hand."""

from typing import Any

import numpy as np
import pandas as pd

from glassbiome.report.results import records

MOST_TOTALS = 11


def points_by_feature(points: pd.DataFrame) -> list[tuple[str, list[dict[str, Any]]]]:
    """Each feature of one class's score with its levels, the strongest feature first."""
    return [(str(key[1]), records(rows)) for key, rows in points.groupby(["block", "feature"], sort=False)]


def round_totals(totals: pd.DataFrame) -> list[dict[str, Any]]:
    """What some evenly spaced, round totals mean, over the range in which the prediction still changes."""
    totals = totals.dropna(subset="predicted")
    low, high = totals["predicted"].min(), totals["predicted"].max()
    changing = totals[totals["predicted"].between(low + 0.02 * (high - low), high - 0.02 * (high - low))]
    totals = changing if len(changing) >= MOST_TOTALS else totals
    steps = np.outer(10 ** np.arange(6), [1, 2, 2.5, 5]).ravel()
    step = next(int(step) for step in steps if step % 1 == 0 and len(totals) <= step * MOST_TOTALS)
    return records(totals[totals["total"] % step == 0])
