"""Samples that look like one specimen or one person, although the sheet gives them different subjects.

What marks a person is which features they have more or less of than usual. The likeness of two samples is the
correlation of those departures, after damping the few broad patterns, such as enterotype, disease and batch, that many
strangers share. It is judged against all pairs of samples, nearly all of which are strangers however many repeats
there are. No label is used.
"""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from glassbiome.data.abundances import Abundances
from glassbiome.transforms.components import most_variable, principal_components

BROAD_PATTERNS = 10  # the leading principal components, which are damped to the size of the last of them
SMALLEST_PATTERN = 4  # but not below the variance of this many samples, which may be the visits of one person
# A pair must reach a correlation, and lie this many standard deviations above the usual pair.
CERTAIN, POSSIBLE = (0.8, 6), (0.2, 2.5)
NEIGHBOURS = 40  # of each sample, among which its repeats must end and strangers begin
COHORT_GAP, STUDY_GAP = 3, 1.5  # in standard deviations; the smaller will do if the whole study reaches it
_CELLS = 2**23


def find_repeats(table: Abundances, cohorts: np.ndarray, subjects: np.ndarray, usual: np.ndarray) -> pd.DataFrame:
    """Pairs of rows of different subjects, `first` and `second`, with their `likeness`.

    A pair that is certain always counts. Strangers grow less alike by small steps, so a wide gap in a sample's list
    of neighbours marks the end of its repeats. Where most samples have such a gap, people were sampled again, and a
    fainter likeness is more often a repeat than chance. There, a group counts too if its samples are possible
    repeats on average, and at least a quarter as alike as the usual repeat.

    The `usual` samples show what strangers are like, so that adding a sample to be scored changes no other's likeness.
    """
    rows, usual = np.flatnonzero(table.present), usual[table.present]
    cohorts, subjects = cohorts[rows], subjects[rows]
    if usual.sum() < 4 or not (vectors := _personal_vectors(table, rows, cohorts, usual)).size:
        return pd.DataFrame({"first": rows[:0], "second": rows[:0], "likeness": []})
    centre, spread = _chance(vectors[usual])
    certain, possible = (max(least, np.tanh(centre + times * spread)) for least, times in (CERTAIN, POSSIBLE))
    pairs, nearest, widest = _search(vectors, subjects, usual, certain)
    gaps = pd.Series(widest / spread).where(usual)
    wide = STUDY_GAP if gaps.median() >= STUDY_GAP else COHORT_GAP
    resampled = (gaps.groupby(cohorts).transform("median") >= wide).to_numpy()
    if resampled.any():
        faint = np.tanh(np.median(nearest[resampled & usual]) / 4)
        pairs = pd.concat([pairs, _grouped_pairs(vectors, np.flatnonzero(resampled), max(possible, faint))])
    pairs = pairs[subjects[pairs["first"]] != subjects[pairs["second"]]].drop_duplicates(["first", "second"])
    return pairs.assign(first=rows[pairs["first"]], second=rows[pairs["second"]])


def join_groups(groups: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """New codes for the samples, under which the groups of each pair of samples are one."""
    size = groups.max() + 1
    links = coo_array((np.ones(len(first)), (groups[first], groups[second])), shape=(size, size))
    return connected_components(links, directed=False)[1][groups]


def _personal_vectors(table: Abundances, rows: np.ndarray, cohorts: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Unit vectors, whose products are the samples' likenesses."""
    shares = table.take(rows, most_variable(table, rows[usual], power=1 / 8))
    if not shares.size:
        return shares
    # A square root near the detection limit, where the counting of reads is most of the noise, and a log above it.
    limit = np.median(np.where(shares > 0, shares, 1)[usual].min(axis=1))
    roots = np.arcsinh(np.sqrt(shares / limit))
    # Halfway to unit variance, so that a feature that hardly varies is not blown up.
    roots = (roots - roots[usual].mean(axis=0)) / np.sqrt(roots[usual].std(axis=0))
    for cohort in np.unique(cohorts):
        inside = cohorts == cohort
        known = inside & usual if (inside & usual).any() else inside
        roots[inside] -= roots[known].sum(axis=0) / (known.sum() + 5)  # a tiny cohort's mean is mostly its people
    vectors = _unit(roots)
    sizes, patterns = principal_components(vectors[usual], BROAD_PATTERNS)
    damping = np.minimum(1, max(sizes[-1], np.sqrt(SMALLEST_PATTERN)) / np.maximum(sizes, 1e-9))
    return _unit(vectors - (vectors @ patterns.T * (1 - damping)) @ patterns)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _fisher(correlations: np.ndarray) -> np.ndarray:
    """The scale on which chance correlations are near normal."""
    return np.arctanh(np.clip(correlations, -0.9999, 0.9999))


def _chance(vectors: np.ndarray) -> tuple[float, float]:
    """The median and the standard deviation of strangers' likeness, on Fisher's scale. Both ignore the repeats."""
    some = vectors[:: 1 + len(vectors) // 1000]
    chance = _fisher((some @ some.T)[np.triu_indices(len(some), 1)])
    centre = float(np.median(chance))
    return centre, max(1.4826 * float(np.median(np.abs(chance - centre))), vectors.shape[1] ** -0.5)


def _search(
    vectors: np.ndarray, subjects: np.ndarray, usual: np.ndarray, least: float
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The pairs above `least`; and on Fisher's scale, each sample's nearest other subject and its widest gap."""
    pairs, nearest, gaps, step = [], [], [], max(1, _CELLS // len(vectors))
    for start in range(0, len(vectors), step):
        likeness = vectors[start : start + step] @ vectors.T
        first, second = np.nonzero(np.triu(likeness, start + 1) >= least)
        pairs.append(pd.DataFrame({"first": first + start, "second": second, "likeness": likeness[first, second]}))
        likeness[subjects[start : start + step, None] == subjects] = 0
        neighbours = _fisher(np.sort(likeness[:, usual], axis=1)[:, -NEIGHBOURS:].clip(0))
        nearest.append(neighbours[:, -1])
        gaps.append(np.diff(neighbours, axis=1).max(axis=1))
    return pd.concat(pairs), np.concatenate(nearest), np.concatenate(gaps)


def _grouped_pairs(vectors: np.ndarray, members: np.ndarray, least: float) -> pd.DataFrame:
    """The pairs within groups that average linkage forms, which unlike a chain of pairs cannot run through everyone."""
    likeness, groups = vectors[members] @ vectors[members].T, np.arange(len(members))
    if len(members) > 1:
        tree = linkage(squareform(np.maximum(1 - likeness, 0), checks=False), "average")
        groups = fcluster(tree, 1 - least, "distance")
    first, second = np.nonzero(np.triu(groups[:, None] == groups, 1))
    return pd.DataFrame({"first": members[first], "second": members[second], "likeness": likeness[first, second]})
