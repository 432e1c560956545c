"""The area under the ROC curve, as the share of case-control pairs that the scores put in the right order."""

import numpy as np


def concordance(
    scores: np.ndarray, labels: np.ndarray, groups: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """The AUROC over pairs from the same group; a tie counts a half. NaN where there is no pair.

    Groups are integer codes for folds, cohorts or strata, whose scores must not be compared with each other.
    `weights` is rows x draws, and gives one AUROC for each draw of a bootstrap.
    """
    if weights is None:
        return concordance(scores, labels, groups, np.ones((len(scores), 1)))[0]
    # With keys that sort by group and then by score, every count of controls is a difference of one running sum.
    floors = groups.astype(np.int64) * len(scores)
    keys = floors + np.unique(scores, return_inverse=True)[1]
    controls = np.flatnonzero(~labels)[np.argsort(keys[~labels], kind="stable")]
    running = np.zeros((len(controls) + 1, weights.shape[1]))
    np.cumsum(weights[controls], axis=0, out=running[1:])

    def below(bounds: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->j", weights[labels], running[np.searchsorted(keys[controls], bounds[labels])])

    before = below(floors)
    wins = (below(keys) + below(keys + 1)) / 2 - before
    pairs = below(floors + len(scores)) - before
    return np.divide(wins, pairs, out=np.full(len(pairs), np.nan), where=pairs > 1e-9)
