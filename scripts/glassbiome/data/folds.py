"""Stratified partitions that never divide a subject."""

import numpy as np

CASE, BOTH, CONTROL, NEITHER = range(4)


def subject_kinds(subjects: np.ndarray, cases: np.ndarray, controls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's subject, numbered from 0, and for each subject which of the two labels its rows hold."""
    codes = np.unique(subjects, return_inverse=True)[1]
    has_case, has_control = np.bincount(codes, cases) > 0, np.bincount(codes, controls) > 0
    return codes, np.where(has_case, np.where(has_control, BOTH, CASE), np.where(has_control, CONTROL, NEITHER))


def most_folds(subjects: np.ndarray, cases: np.ndarray, controls: np.ndarray) -> int:
    """The most folds that can each hold a case and a control."""
    return min(len(np.unique(subjects[cases])), len(np.unique(subjects[controls])))


def deal_folds(
    subjects: np.ndarray, cases: np.ndarray, controls: np.ndarray, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Each row's fold. Subjects are shuffled, sorted by kind and dealt like cards.

    Those with a case come in one run, as do those with a control, so up to `most_folds` folds all get both.
    """
    codes, kinds = subject_kinds(subjects, cases, controls)
    by_kind = np.argsort(kinds, kind="stable")  # drawn in this order, so that an unlabelled subject moves no other
    return np.argsort(by_kind[np.lexsort((rng.random(len(kinds)), kinds[by_kind]))])[codes] % folds


def hold_out(
    subjects: np.ndarray, cases: np.ndarray, controls: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Which rows are held out: about `share` of each kind of subject, leaving one of each kind on either side."""
    codes, kinds = subject_kinds(subjects, cases, controls)
    held = np.zeros(len(kinds), bool)
    for kind in np.unique(kinds):
        members = rng.permutation(np.flatnonzero(kinds == kind))
        held[members[: min(max(1, round(share * len(members))), len(members) - 1)]] = True
    return held[codes]
