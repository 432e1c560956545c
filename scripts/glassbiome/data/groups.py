"""The groups by which samples are counted and abundances are shown."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glassbiome.data.outcome import Outcome


def group_samples(outcome: Outcome, conditions: Sequence[str] | np.ndarray, stages: Sequence[str]) -> pd.Categorical:
    """Each sample's class or stage, or its third of a number's values. Categories run from the lowest."""
    strata = outcome.strata
    names = dict(enumerate(outcome.names))
    if not outcome.has_classes:
        thirds = {third: outcome.values[strata == third] for third in np.unique(strata[outcome.known])}
        names = {third: f"{outcome.names[0]} {_span(values)}" for third, values in thirds.items()}
    labels = np.where(outcome.known, pd.Series(strata).map(names), np.asarray(conditions, object))
    *lower, highest = names.values()
    between = [stage for stage in stages if stage in labels[~outcome.known]]
    order: pd.Index = pd.Index([*lower, *between, highest]).unique()
    return pd.Categorical.from_codes(order.get_indexer(pd.Index(labels)), order)


def _span(values: np.ndarray) -> str:
    ends = (np.format_float_positional(end, 4, fractional=False, trim="-") for end in (values.min(), values.max()))
    return " to ".join(dict.fromkeys(ends))
