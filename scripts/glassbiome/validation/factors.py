"""What else is known of each sample, besides its outcome: how it was sequenced, and the columns of the sheet."""

import numpy as np
import pandas as pd

from glassbiome.data.dataset import Inputs
from glassbiome.data.roster import Roster

MOST_CODES = 24  # whole numbers with no more distinct values than this may be the codes of batches
STRATUM_SIZE = 12  # about how many samples of a cohort share a stratum of a number


def measured_factors(inputs: Inputs, roster: Roster, columns: pd.DataFrame, qc: pd.DataFrame | None) -> pd.DataFrame:
    """Samples x factors: the richness of the first profile, read depth and host fraction, where each varies.

    Depth is the sheet's, or else the host-free reads, or else the totals of a table of counts.
    """
    factors = pd.DataFrame(index=pd.Index(roster.samples))
    for table in list(inputs.profiles.values())[:1]:
        richness = [np.count_nonzero(sample) for sample in table.proportions]
        factors["richness"] = np.where(table.present, richness, np.nan)
        if table.are_counts.all():
            factors["depth"] = np.where(table.present, table.totals, np.nan)
    if qc is not None:
        reads = qc.set_index("sample").reindex(factors.index)
        factors["depth"], factors["host_fraction"] = reads["reads_clean"], reads["reads_host"] / reads["reads_trimmed"]
    if "depth" in columns and pd.api.types.is_numeric_dtype(columns["depth"]):
        factors["depth"] = columns["depth"]
    return factors.loc[:, factors.nunique() > 1]


def strata_of(factor: pd.Series, roster: Roster) -> np.ndarray:
    """A code for each level of a category, or for each of up to ten ranges of a number within its cohort.

    The samples that lack a value form one more stratum.
    """
    if pd.api.types.is_numeric_dtype(factor) and not _are_codes(factor.dropna()):
        cohorts = factor.groupby(roster.cohorts)
        factor = np.ceil(cohorts.rank(pct=True) * np.clip(cohorts.transform("count") // STRATUM_SIZE, 3, 10))
    return pd.factorize(factor, use_na_sentinel=False)[0]


def _are_codes(numbers: pd.Series) -> bool:
    distinct = numbers.nunique()
    return distinct <= 3 or (distinct <= min(MOST_CODES, len(numbers) / 4) and bool((numbers % 1 == 0).all()))
