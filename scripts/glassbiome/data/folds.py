"""Stratified partitions that never divide a subject. `strata` are those of an outcome, with -1 for an unknown one."""

import numpy as np


def most_folds(subjects: np.ndarray, strata: np.ndarray) -> int:
    """The most folds that can each hold every stratum. A stratum of one subject is ignored; two others must remain.

    Where a subject's samples span strata, each fold gets three subjects, so that people can be compared in it.
    """
    sizes = [len(np.unique(subjects[strata == stratum])) for stratum in np.unique(strata[strata >= 0])]
    sizes = [size for size in sizes if size > 1]
    people = len(np.unique(subjects[strata >= 0]))
    if len(sizes) < 2:
        return 0
    return min(*sizes, max(2, people // 3)) if min(sizes) * 3 > people < sum(sizes) else min(sizes)


def assign_folds(subjects: np.ndarray, strata: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold. Subjects are shuffled, sorted by their strata, and given to the folds in turn.

    The subjects of a stratum then follow each other, so up to `most_folds` folds all get one.
    """
    codes, kinds = _subject_kinds(subjects, strata)
    by_kind = np.argsort(kinds, kind="stable")  # drawn in this order, so that an unlabelled subject moves no other
    return np.argsort(by_kind[np.lexsort((rng.random(len(kinds)), kinds[by_kind]))])[codes] % folds


def hold_out(subjects: np.ndarray, strata: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Which rows are held out: about `share` of each stratum's subjects, leaving one of each on either side."""
    codes, kinds = _subject_kinds(subjects, strata)
    held = np.zeros(len(kinds), bool)
    for kind in np.unique(kinds):
        members = rng.permutation(np.flatnonzero(kinds == kind))
        held[members[: min(max(1, round(share * len(members))), len(members) - 1)]] = True
    return held[codes]


def _subject_kinds(subjects: np.ndarray, strata: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's subject, numbered from 0, and a key that sorts subjects by the strata of their samples.

    The highest stratum comes first, a subject with samples in two lies between them, and unknown ones come last.
    """
    names, codes = np.unique(subjects, return_inverse=True)
    known, count = strata >= 0, strata.max(initial=0) + 1
    lowest, highest = np.full(len(names), count), np.full(len(names), -1)
    np.minimum.at(lowest, codes[known], strata[known])
    np.maximum.at(highest, codes[known], strata[known])
    return codes, np.where(highest < 0, count, highest - lowest - count * (lowest + highest))
