"""What every reader returns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from glassbiome.errors import UserError

MAX_PROBLEMS = 10
MAX_NAMES = 2_000_000
MAX_VALUES = 500_000_000


@dataclass(frozen=True)
class Table:
    """One file's values, as features x samples. A sample that the file does not name has the file's name."""

    path: Path
    features: list[str]
    samples: list[str]
    values: np.ndarray

    @classmethod
    def of_one_sample(cls, path: Path, counts: Mapping[str, float]) -> Self:
        return cls(path, list(counts), [path.name], np.array(list(counts.values()), float).reshape(-1, 1))

    def regroup(self, names: Sequence[str | None]) -> Self:
        """Rename each feature, adding up those of one name and dropping those of none.

        The values are overwritten, since a second copy of a large table would not fit in memory.
        """
        places: dict[str, int] = {}
        for row, name in enumerate(names):
            if name in places:
                self.values[places[name]] += self.values[row]
            elif name is not None:
                if len(places) != row:
                    self.values[len(places)] = self.values[row]
                places[name] = len(places)
        return replace(self, features=list(places), values=self.values[: len(places)])


def check_size(path: Path, rows: int, columns: int) -> None:
    if max(rows, columns) > MAX_NAMES or rows * columns > MAX_VALUES:
        raise UserError(
            f"{path} takes the profile past the limit of {MAX_NAMES:,} features or {MAX_VALUES:,} values. "
            "Sum genes into families, or leave out the rarest features."
        )


def refuse(problems: Iterable[str]) -> None:
    """Stop at the first few problems, if there are any."""
    if first := list(islice(problems, MAX_PROBLEMS + 1)):
        raise UserError(*first[:MAX_PROBLEMS], *["There are more like these."][: len(first) > MAX_PROBLEMS])
