"""Samples of different subjects that look like the same specimen."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from glassbiome.data.abundances import Abundances, take
from glassbiome.data.roster import Roster
from glassbiome.validation.held_out import write_analysis

CLOSENESS = 0.5  # of the usual distance from a sample to its nearest other subject
_SHOWN = [(column, side) for column in ("sample", "cohort", "condition") for side in "ab"]
_CELLS = 2**24


def find_duplicates(roster: Roster, profiles: Mapping[str, Abundances], path: str) -> None:
    """Write the pairs of every profile, whose packed tables `files` lists."""
    tables = []
    for name, table in profiles.items():
        pairs = near_duplicates(table.proportions, np.where(table.present, np.arange(len(roster)), -1), roster)
        tables.append(pairs.assign(profile=name))
    write_analysis(tables, ["profile", *map("_".join, _SHOWN), "bhattacharyya", "relative_distance"], path)


def near_duplicates(proportions: np.ndarray, rows: np.ndarray, roster: Roster) -> pd.DataFrame:
    """Each sample with its nearest other subject, where their Hellinger distance is under half the usual one.

    The limit is relative since any two functional profiles are alike, and two taxonomic ones seldom are.
    """
    present = np.flatnonzero(rows >= 0)
    nearest, overlap = _nearest(proportions, rows[present], roster.subjects[present])
    distance = np.sqrt(np.maximum(1 - overlap, 0))
    usual = max(np.median(distance), 1e-2)  # the floor is above the rounding of identical samples
    close = np.flatnonzero(distance < CLOSENESS * usual)
    sides = dict(zip("ab", np.sort([present[close], present[nearest[close]]], axis=0), strict=True))
    table = {f"{column}_{side}": roster.sheet[column].to_numpy()[sides[side]] for column, side in _SHOWN}
    pairs = pd.DataFrame(table | {"bhattacharyya": overlap[close], "relative_distance": distance[close] / usual})
    return pairs.drop_duplicates(["sample_a", "sample_b"]).sort_values("relative_distance", kind="stable")


def _nearest(proportions: np.ndarray, rows: np.ndarray, subjects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the row of another subject with the largest Bhattacharyya coefficient, and that coefficient."""
    step = max(1, _CELLS // len(rows))
    nearest, overlap = [], []
    for first in range(0, len(rows), step):
        these = slice(first, first + step)
        products = np.zeros((len(rows[these]), len(rows)))
        for columns in np.array_split(np.arange(proportions.shape[1]), -(-proportions.shape[1] // step)):
            roots = np.sqrt(take(proportions, rows, columns), dtype=np.float64)
            products += roots[these] @ roots.T
        products[subjects[these, None] == subjects] = 0
        nearest.append(products.argmax(axis=1))
        overlap.append(products.max(axis=1))
    return np.concatenate(nearest), np.concatenate(overlap)
