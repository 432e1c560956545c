"""Terms of a model: single features, and higher taxa as sums of the features beneath them."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from glassbiome.data.abundances import Abundances
from glassbiome.tables.lineages import RANKS


def find_clades(features: Sequence[str], ranks: Iterable[str]) -> dict[str, list[int]]:
    """The lineage of each clade at `ranks`, with the positions of its features. Only names are used.

    A clade with one feature, or with the same features as a clade beneath it, would count the same evidence
    twice and is left out.
    """
    prefixes = tuple(f"{RANKS[rank]}__" for rank in ranks)
    clades: dict[str, list[int]] = {}
    for position, feature in enumerate(features):
        levels = feature.split("|")
        for depth, level in enumerate(levels[:-1], 1):
            if level.startswith(prefixes) and not level.endswith(("__", "_unclassified")):
                clades.setdefault("|".join(levels[:depth]), []).append(position)
    taken = set(features) if clades else set()
    lowest = {tuple(members): name for name, members in sorted(clades.items()) if name not in taken}
    return {name: list(members) for members, name in lowest.items() if len(members) > 1}


def sum_members(table: Abundances, rows: np.ndarray, members: Sequence[Sequence[int]]) -> np.ndarray:
    """Samples x terms: the summed proportions of each term's features."""
    if not members:
        return np.zeros((len(rows), 0), np.float32)
    columns = np.fromiter(chain.from_iterable(members), np.intp)
    starts = np.cumsum([0, *map(len, members[:-1])])
    return np.add.reduceat(table.take(rows, columns), starts, axis=1, dtype=np.float64).astype(np.float32)


class Terms:
    """A table's features followed by its clades."""

    def __init__(self, table: Abundances, ranks: Iterable[str] = ()) -> None:
        clades = find_clades(table.features, ranks)
        self._clades = list(clades.values())
        self._features = len(table.features)
        self.names = [*table.features, *clades]
        self.values = table.proportions
        if clades:
            self.values = np.hstack([self.values, sum_members(table, np.arange(len(self.values)), self._clades)])

    def members(self, term: int) -> list[int]:
        """The features that a term sums."""
        return [term] if term < self._features else self._clades[term - self._features]
