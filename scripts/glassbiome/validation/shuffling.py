"""Shuffled outcomes for the permutation test, which keep a study's cohorts and its repeated samples."""

import numpy as np


def shuffle_outcome(
    values: np.ndarray, subjects: np.ndarray, cohorts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The values moved between the subjects of each cohort, and between the samples of each subject.

    A subject whose samples differ in their outcome trades with another such subject, whose values are spread over
    its samples. Were it to need one with as many samples, most people in a long study would keep their own.
    """
    _, first, codes, sizes = np.unique(subjects, return_index=True, return_inverse=True, return_counts=True)
    varied = np.bincount(codes, values != values[first][codes]) > 0
    groups = 2 * cohorts[first] + varied
    donors = _shuffle_within(np.arange(len(first)), groups, rng)[codes]
    by_subject = np.argsort(codes, kind="stable")
    starts = np.cumsum(sizes) - sizes
    position = np.argsort(by_subject) - starts[codes]  # among its subject's samples
    position = position * sizes[donors] // sizes[codes] * varied[codes]  # among the donor's
    return _shuffle_within(values, codes, rng)[by_subject[starts[donors] + position]]


def _shuffle_within(values: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    shuffled = np.empty_like(values)
    shuffled[np.argsort(groups, kind="stable")] = values[np.lexsort((rng.random(len(values)), groups))]
    return shuffled
