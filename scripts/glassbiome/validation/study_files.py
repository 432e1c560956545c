"""The files of the rules that read several profiles and combinations at once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from glassbiome.data.clinical import Clinical
from glassbiome.data.dataset import Inputs
from glassbiome.data.packed import read_columns, read_inputs
from glassbiome.data.roster import Roster
from glassbiome.tables.tsv import read_tsv
from glassbiome.validation.factors import measured_factors
from glassbiome.validation.splits import Split, read_splits


@dataclass
class StudyFiles:
    """`files` is a rule's inputs. `modelled` has the name, profiles and columns of each thing that is modelled."""

    files: Mapping[str, Any]
    modelled: Sequence[tuple[str, Sequence[str], Sequence[str]]]

    @property
    def names(self) -> list[str]:
        return [name for name, *_ in self.modelled]

    @cached_property
    def roster(self) -> Roster:
        return Roster.read(self.files["roster"])

    @cached_property
    def columns(self) -> pd.DataFrame:
        """Samples x the sheet's further columns."""
        return read_columns(self.files["columns"])

    def inputs(self, name: str) -> Inputs:
        _, profiles, columns = self.modelled[self.names.index(name)]
        clinical = Clinical.of(self.columns[list(columns)]) if columns else None
        return Inputs({profile: self._all_profiles.profiles[profile] for profile in profiles}, clinical)

    def splits(self, name: str) -> list[Split]:
        position = self.names.index(name)
        return read_splits(self.files["index"][position], self.files["members"][position], self.roster)[0]

    def factors(self, name: str, columns: Iterable[str]) -> pd.DataFrame:
        """Samples x factors: those that were measured, and the sheet's `columns` that the model does not read."""
        qc = read_tsv(self.files["qc"]) if self.files.get("qc") else None
        measured = measured_factors(self.inputs(name), self.roster, self.columns, qc)
        chosen = [column for column in columns if column not in self.modelled[self.names.index(name)][2]]
        return pd.concat([measured.drop(columns=chosen, errors="ignore"), self.columns[chosen]], axis=1)

    @cached_property
    def _all_profiles(self) -> Inputs:
        return read_inputs(self.files)
