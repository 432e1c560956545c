"""The table of a study's final EBM: its shape functions, step by step."""

import numpy as np
import pandas as pd

from glassbiome.models.glass_box import Samples
from glassbiome.models.shapes.model import ShapeModel
from glassbiome.transforms.clades import sum_members


def shape_table(model: ShapeModel, samples: Samples) -> pd.DataFrame:
    """One row for each step. `low` and `high` are in the table's own units, for a sample of the median total."""
    table, training = samples.table, samples.training
    values = sum_members(table, training.rows, model.members)
    rows = []
    for term, cuts, steps, column in zip(model.terms, model.cuts, model.steps, values.T, strict=True):
        found = cuts.searchsorted(column, side="right")
        edges = np.concatenate([[0], np.where(cuts > 1e-30, cuts, 0), [1]])  # the step from 0 to 0 is absence
        for step, contribution in enumerate(steps):
            counts = training.outcome.take(found == step).counts()
            rows.append((term, edges[step], edges[step + 1], contribution, *counts.values()))
    columns = ["feature", "low_share", "high_share", "contribution", *training.outcome.counts()]
    shapes, total = pd.DataFrame(rows, columns=columns), np.median(table.totals[training.rows])
    return shapes.assign(low=shapes["low_share"] * total, high=shapes["high_share"] * total)
