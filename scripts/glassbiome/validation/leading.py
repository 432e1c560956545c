"""A model's leading terms, on which its stability and its consensus signature are defined.

A model that gives most features a little weight "selects" nearly the same ones every time, whatever it has learned.
"""

import numpy as np
import pandas as pd

from glassbiome.data.training import Fit

LEADING = 20  # as many as a report lists, or a panel holds


def leading_terms(relevances: pd.DataFrame, term_count: int, within: list[str]) -> pd.DataFrame:
    """The rows of the most relevant terms in each group of the columns `within`.

    At most half of the `term_count` possible terms lead, so that in a narrow table there is still a choice.
    """
    ranks = relevances.groupby(within)["relevance"].rank(method="first", ascending=False)
    return relevances[(ranks <= max(1, min(LEADING, term_count // 2))) & (relevances["relevance"] > 0)]


def only_leading(fit: Fit) -> Fit:
    """A fit without its model, and without the terms that cannot lead."""
    kept = np.sort(np.argsort(-fit.relevance, kind="stable")[:LEADING])
    return Fit(None, fit.terms[kept], fit.relevance[kept], fit.direction[kept], fit.passed)
