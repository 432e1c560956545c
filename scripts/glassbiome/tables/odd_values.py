"""Rows whose values are unlike abundances of the same table, whatever they are called."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

FEWEST_SAMPLES = 8
FEWEST_ROWS = 4
MOST_CODES = 4
USUAL = 0.8
# Rare features also take few values: 0, 1 and 2. Beside such features, a code must be this frequent to stand out.
FREQUENT = 15


def sums_of_the_rest(values: np.ndarray, rows: Sequence[int]) -> list[int]:
    """Those of `rows` that are the total of all the others, in at least three samples."""
    if not rows or len(values) < FEWEST_ROWS or values.shape[1] < 3:
        return []
    half = values.sum(axis=0) / 2
    near = np.array(rows)[np.isclose(values[rows, half.argmax()], half.max(), rtol=1e-4)]
    return [row for row in near.tolist() if half.any() and np.allclose(values[row], half, rtol=1e-4)][:1]


def odd_values(values: np.ndarray, rows: Sequence[int], known: Collection[int]) -> dict[int, str]:
    """Those of `rows` whose values stand out, and how. The `known` rows are no features, and are not compared with."""
    if not rows or len(values) - len(known) < FEWEST_ROWS or values.shape[1] < FEWEST_SAMPLES:
        return {}
    compared = np.ones(len(values), bool)
    compared[list(known)] = False
    totals = values.sum(axis=0, where=compared[:, None])
    levels, present, whole, closes = np.concatenate([_describe(block, totals) for block in _blocks(values)], axis=1)
    compared &= present > 0

    few = compared & (levels <= MOST_CODES)
    repeats = present / np.maximum(levels - (present < values.shape[1]), 1)  # how often each value but 0 occurs
    coded = few & (levels > 1) & (repeats >= 3)
    if (few & ~coded).any():
        coded &= (repeats >= FREQUENT) | (present == values.shape[1])
    seen = compared & (present >= FEWEST_SAMPLES)
    are_counts = 2 * whole[compared].sum() > compared.sum()
    above_one = compared & (values.max(axis=1) > 1.001)
    shares = values.sum(axis=0, where=(compared & ~above_one)[:, None])
    are_proportions = shares.max() <= 1.001 and np.median(shares) > 0.5
    findings = {
        "it is above 1, where they are proportions": _if_rare(above_one, compared) & are_proportions,
        "the other features add up to the same total in every sample": closes > 0,
        "it has fractions, where they are whole counts": _if_rare(seen & (whole == 0), compared) & are_counts,
        "it has whole numbers, where they have fractions": _if_rare(seen & (whole > 0), compared) & ~are_counts,
        "it takes only a few values, as a coded label does": _if_rare(coded, compared),
    }
    loose = set(rows)
    return {row: why for why, found in findings.items() for row in np.flatnonzero(found).tolist() if row in loose}


def _blocks(values: np.ndarray) -> Iterator[np.ndarray]:
    for block in np.array_split(values, 1 + values.size // 10**6):
        yield np.nan_to_num(block, posinf=0, neginf=0)


def _describe(block: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each row's distinct values, values that are not 0, whether all are whole, and whether the rest is constant."""
    levels = 1 + np.count_nonzero(np.diff(np.sort(block, axis=1), axis=1), axis=1)
    rest = totals - block
    closes = (np.ptp(rest, axis=1) < 1e-3 * rest.min(axis=1)) & (np.ptp(rest, axis=1) < 0.02 * np.ptp(totals))
    return np.array([levels, np.count_nonzero(block, axis=1), (block == block.round()).all(axis=1), closes])


def _if_rare(found: np.ndarray, among: np.ndarray) -> np.ndarray:
    """What many rows share is the table's own nature."""
    return found & (found.sum() <= max(1, min(5, (1 - USUAL) * among.sum())))
