"""Matching new samples to the features and columns that a model was trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from glassbiome.data.abundances import Abundances
from glassbiome.data.clinical import Clinical, is_number
from glassbiome.data.dataset import Inputs
from glassbiome.errors import UserError
from glassbiome.spelling import listing
from glassbiome.tables.profiles import profile_kind

ONLY_PROFILE = "profile"  # the name of a profile that was given without one
LEAST_COVERAGE = 0.2  # below it, a score would describe a sliver of the sample
GOOD_COVERAGE = 0.8


class Aligned(NamedTuple):
    """New samples as a model reads them."""

    inputs: Inputs
    names: pd.Index
    coverage: np.ndarray


@dataclass(frozen=True)
class Layout:
    """The inputs that a model takes."""

    features: Mapping[str, Sequence[str]]  # of each profile's training table
    seen: Mapping[str, np.ndarray]  # for each of those features: did a training sample have it?
    columns: Mapping[str, bool]  # for each clinical column: is it a number?

    @classmethod
    def of(cls, inputs: Inputs, training_rows: np.ndarray) -> Self:
        columns = inputs.clinical.columns if inputs.clinical else {}
        return cls(
            {name: list(table.features) for name, table in inputs.profiles.items()},
            {name: table.seen(training_rows) for name, table in inputs.profiles.items()},
            {name: is_number(values) for name, values in columns.items()},
        )

    def align(self, samples: Any) -> Aligned:
        """Match samples x features by name; an absent feature is zero. A table that fits no sample is refused.

        For a combination, `samples` is a dict with a DataFrame for each profile and a Series for each column.
        """
        given = samples if isinstance(samples, Mapping) else dict(zip(self.features, [samples], strict=False))
        if missing := [name for name in (*self.features, *self.columns) if name not in given]:
            raise UserError(
                f"The model also needs {listing(missing)}. Give a dict with a DataFrame for each of its profiles "
                "and a Series for each of its clinical columns."
            )
        given = _same_samples({name: given[name] for name in (*self.features, *self.columns)})
        profiles, shares = {}, []
        for name, features in self.features.items():
            profiles[name], share = _align_profile(given[name], features, self.seen[name])
            shares.append(share)
        columns = {name: _as_trained(name, given[name], number) for name, number in self.columns.items()}
        names = next(iter(given.values())).index
        inputs = Inputs(profiles, Clinical.of(pd.DataFrame(columns)) if columns else None)
        return Aligned(inputs, names, least_coverage(shares, len(names)))

    def coverage(self, inputs: Inputs, rows: np.ndarray) -> np.ndarray:
        """The coverage of samples of the training table."""
        shares = [
            np.where(table.present[rows], table.share_on(self.seen[name], rows), np.nan)
            for name, table in inputs.profiles.items()
        ]
        return least_coverage(shares, len(rows))


def least_coverage(shares: Sequence[np.ndarray], samples: int) -> np.ndarray:
    """Coverage is the share of a sample's abundance that falls on features that a training sample had.

    In a combination it is the least among the profiles that the sample has; NaN marks one that it lacks.
    """
    return np.nan_to_num(np.fmin.reduce(shares)) if shares else np.ones(samples)


def read_blocks(given: Mapping[str, Any]) -> Inputs:
    """The inputs of a dict with a DataFrame for each profile and a Series for each clinical column."""
    given = _same_samples(given)
    frames = {name: each for name, each in given.items() if isinstance(each, pd.DataFrame)}
    columns = {name: each for name, each in given.items() if name not in frames}
    profiles = {name: Abundances.close(_checked(each), list(each.columns.astype(str))) for name, each in frames.items()}
    return Inputs(profiles, Clinical.of(pd.DataFrame(columns)) if columns else None)


def _same_samples(given: Mapping[str, Any]) -> dict[str, Any]:
    """Every block with the samples of the first. A sample that a profile lacks is all zeros there."""
    if others := [name for name, each in given.items() if not isinstance(each, pd.DataFrame | pd.Series)]:
        raise UserError(f"Give {listing(others)} as a pandas DataFrame (a profile) or Series (a clinical column).")
    names = next(iter(given.values())).index
    if strangers := [name for name, each in given.items() if not each.index.isin(names).any()]:
        raise UserError(f"{listing(strangers)} and {next(iter(given))!r} share no sample. Index them by sample ID.")
    return {
        name: each
        if each.index.equals(names)
        else each.reindex(names, fill_value=0 if isinstance(each, pd.DataFrame) else np.nan)
        for name, each in given.items()
    }


def _align_profile(samples: pd.DataFrame, features: Sequence[str], seen: np.ndarray) -> tuple[Abundances, np.ndarray]:
    given, names = _checked(samples), samples.columns.astype(str)
    positions = np.where(seen, names.get_indexer(pd.Index(features)), -1)
    values = np.zeros((len(given), len(features)))
    values[:, positions >= 0] = given[:, positions[positions >= 0]]
    table, totals = Abundances.close(values, features), given.sum(axis=1)
    shares = np.minimum(table.totals / np.where(totals > 0, totals, np.nan), 1)
    if not (shares >= LEAST_COVERAGE).any():
        raise UserError(
            f"The table does not fit the model: at most {np.nan_to_num(shares).max():.0%} of any sample falls on the "
            f"model's features. The model takes {profile_kind(features)} features such as {features[0]!r}; the table "
            f"has {profile_kind(names)} features such as {names[0]!r}. Give samples x features, from the same "
            "profiler, database and rank as the training table."
        )
    return table, shares


def _checked(samples: pd.DataFrame) -> np.ndarray:
    names = samples.columns.astype(str)
    if names.has_duplicates:
        raise UserError(f"The feature {names[names.duplicated()][0]!r} appears twice; sum or rename its columns.")
    values = samples.to_numpy(np.float64)
    if not (valid := np.isfinite(values) & (values >= 0)).all():
        row, column = np.argwhere(~valid)[0]
        raise UserError(
            f"Sample {samples.index[row]!r}, feature {names[column]!r}: {values[row, column]} is not an abundance. "
            "Give counts or proportions, with 0 for an absent feature."
        )
    return values


def _as_trained(name: str, column: pd.Series, number: bool) -> pd.Series:
    column = column.astype(object).mask(column.astype(object) == "")
    if not number:
        return column
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if len(words := column[numbers.isna() & column.notna()]):
        raise UserError(f"Sample {words.index[0]!r}: the model takes {name!r} as a number, not {words.iloc[0]!r}.")
    return numbers
