"""Columns of the sample sheet as inputs of a model: numbers or categories, either of which may be missing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Clinical:
    """A column of numbers has NaN for a missing value. A column of categories holds text, and "" for a missing one."""

    columns: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        """From samples x columns. A column of a numeric type holds numbers, and any other holds categories."""
        return cls({str(name): _values(column) for name, column in frame.items()})

    @property
    def features(self) -> list[str]:
        return list(self.columns)

    @property
    def recorded(self) -> np.ndarray:
        """Samples x columns: is there a value?"""
        return np.column_stack([is_recorded(values) for values in self.columns.values()])

    @property
    def present(self) -> np.ndarray:
        """For each sample: does it have any of the columns?"""
        return np.count_nonzero(self.recorded, axis=1) > 0


def is_number(values: np.ndarray) -> bool:
    return values.dtype != object


def is_recorded(values: np.ndarray) -> np.ndarray:
    return np.isfinite(values) if is_number(values) else values != ""


def _values(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    return np.array(["" if pd.isna(value) else str(value) for value in column], object)
