"""The final DeepCoDA model's zero replacement, as a step of its own with files that can be read."""

import logging

import numpy as np
import pandas as pd

from glassbiome.data.training import Fit
from glassbiome.models.contrasts.parts import Parts
from glassbiome.models.deepcoda import DeepCoDA
from glassbiome.models.final import FinalSet
from glassbiome.tables.profiles import as_profile, read_profile, write_profile
from glassbiome.tables.tsv import read_tsv, write_tsv
from glassbiome.transforms.zeros import ZeroReplacer

log = logging.getLogger(__name__)


def write_parts(estimator: DeepCoDA, final: FinalSet, limits: str, table: str) -> None:
    """Fit the estimator's transformer, and write what it learned and the table without zeros."""
    parts = next(estimator.prepare(final.profile.table, [final.training]))
    names = [final.profile.table.features[column] for column in parts.columns]
    learned = {"feature": names, "limit": parts.zeros.limits}
    write_tsv(pd.DataFrame(learned | ({"count": parts.zeros.counts} if len(parts.zeros.counts) else {})), limits)
    write_profile(as_profile(parts.positive.T, names, final.roster.samples[final.trained].tolist()), table)
    log.info("Replaced the zeros of %d parts in %d samples (%s)", len(names), len(parts.positive), parts.zeros.method)


def train_on_parts(estimator: DeepCoDA, final: FinalSet, limits: str, table: str) -> Fit:
    """Train on what `write_parts` wrote."""
    learned, abundances = read_tsv(limits), final.profile.table
    total = float(abundances.totals[final.training.rows].sum())
    counts = learned["count"].to_numpy(float) if "count" in learned else np.zeros(0)
    zeros = ZeroReplacer(estimator.zeros, learned["limit"].to_numpy(float), counts, total)
    columns = pd.Index(abundances.features).get_indexer(pd.Index(learned["feature"]))
    positive = np.ascontiguousarray(read_profile(table, np.float32).to_numpy().T)
    return next(estimator.train([Parts(final.training, columns, zeros, positive)]))
