"""Each feature on its own against the label. This describes the study; no model reads it."""

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control, rankdata

from glassbiome.data.packed import PackedProfile
from glassbiome.study.roster import Roster
from glassbiome.tables.tsv import write_tsv
from glassbiome.transforms.clades import Terms

_CELLS = 2**22
_RANKS = ("phylum", "class", "order", "family", "genus", "species")  # any that a model may select


def associate_features(profile: PackedProfile, roster: Roster, path: str) -> None:
    """Write the test of every feature and clade, on the samples that models train on."""
    terms, rows = Terms(profile.table, _RANKS), profile.rows_of(roster.samples)
    write_tsv(associations(terms.values, rows, roster).assign(feature=terms.names).pipe(_arrange), path, "%.5g")


def associations(values: np.ndarray, rows: np.ndarray, roster: Roster) -> pd.DataFrame:
    """Van Elteren's rank test within cohorts, and effect sizes, for each column of `values`.

    A subject's samples with one label are averaged first, so that repeated visits do not pass for more people.
    """
    cohorts = {}
    for code, name in enumerate(roster.cohort_names):
        members = np.flatnonzero(roster.trainable & (rows >= 0) & (roster.cohorts == code))
        members = members[np.lexsort((roster.subjects[members], roster.cases[members]))]
        starts = np.flatnonzero(np.diff(2 * roster.subjects[members] + roster.cases[members], prepend=-1))
        if roster.cases[members].any() and roster.controls[members].any():
            cohorts[name] = rows[members], starts, roster.cases[members][starts]
    width = max(1, _CELLS // len(values))
    blocks = [_test(values[:, first : first + width], cohorts) for first in range(0, values.shape[1], width)]
    table = pd.concat(blocks, ignore_index=True)
    tested = table["p_value"].notna()
    table["q_value"] = np.nan
    table.loc[tested, "q_value"] = false_discovery_control(table.loc[tested, "p_value"].to_numpy())
    return table


def _test(values: np.ndarray, cohorts: dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]) -> pd.DataFrame:
    shift, variance, weight = np.zeros((3, values.shape[1]))
    aurocs, people, labels = {}, [np.zeros((0, values.shape[1]))], [np.zeros(0, bool)]
    for name, (rows, starts, cases) in cohorts.items():
        means = np.add.reduceat(values[rows], starts) / np.diff(starts, append=len(rows))[:, None]
        n, pairs = len(cases), cases.sum() * (~cases).sum()
        centred = rankdata(np.ascontiguousarray(means.T), axis=1) - (n + 1) / 2
        excess = centred @ cases  # Mann and Whitney's U, minus its expectation
        aurocs[f"auroc:{name}"] = 0.5 + excess / pairs
        shift += excess / (n + 1)
        variance += pairs / (n * (n - 1)) * (centred**2).sum(axis=1) / (n + 1) ** 2
        weight += pairs / (n + 1)
        people.append(means)
        labels.append(cases)
    everyone, cases = np.vstack(people), np.concatenate(labels)
    with np.errstate(invalid="ignore"):  # a constant feature, or a study without a cohort to compare within
        table = {"auroc": 0.5 + shift / weight, "p_value": 2 * ndtr(-np.abs(shift) / np.sqrt(variance))}
        for name, members in (("case", cases), ("control", ~cases)):
            table[f"prevalence_{name}"] = (everyone[members] > 0).sum(axis=0) / members.sum()
            table[f"mean_{name}"] = everyone[members].sum(axis=0) / members.sum()
    within = pd.DataFrame(aurocs, index=range(values.shape[1]))
    counts = {"cohorts_higher": (within > 0.5).sum(axis=1), "cohorts_lower": (within < 0.5).sum(axis=1)}
    return pd.DataFrame(table | counts | aurocs)


def _arrange(table: pd.DataFrame) -> pd.DataFrame:
    first = ["feature", "auroc", "p_value", "q_value"]
    return table[[*first, *table.columns.drop(first)]].sort_values("p_value", kind="stable")
