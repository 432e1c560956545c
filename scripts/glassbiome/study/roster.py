"""The checked sample sheet as arrays, for the steps that fit and judge models."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from glassbiome.tables.tsv import read_tsv


class Roster:
    """One entry per sample. Samples are sorted by name, so the order of the user's sheet changes no result."""

    def __init__(self, sheet: pd.DataFrame, external_cohorts: Iterable[str] = ()) -> None:
        self.sheet = sheet.sort_values("sample", ignore_index=True)
        self.samples = self.sheet["sample"].to_numpy(object)
        self.conditions = self.sheet["condition"].to_numpy(object)
        self.cohort_names, self.cohorts = np.unique(self.sheet["cohort"].to_numpy(object), return_inverse=True)
        self.subjects = np.unique(self.sheet["subject"].to_numpy(object), return_inverse=True)[1]
        self.cases = (self.sheet["role"] == "case").to_numpy()
        self.controls = (self.sheet["role"] == "control").to_numpy()
        self.external = self.sheet["cohort"].isin(list(external_cohorts)).to_numpy()
        self.trainable = (self.cases | self.controls) & ~self.shares_subject(self.external)

    @classmethod
    def read(cls, path: str | Path, external_cohorts: Iterable[str] = ()) -> Self:
        """From results/study/samples.tsv."""
        return cls(read_tsv(path), external_cohorts)

    def __len__(self) -> int:
        return len(self.samples)

    def shares_subject(self, chosen: np.ndarray) -> np.ndarray:
        """Which samples come from the same people as the `chosen` ones."""
        return np.bincount(self.subjects, chosen)[self.subjects] > 0
