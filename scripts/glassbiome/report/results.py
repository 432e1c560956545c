"""A finished study's result tables, as the figures and the page read them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from glassbiome.report.wording import FeatureName, feature_name
from glassbiome.tables.tsv import read_tsv

_TEXT = [
    *("model", "other_model", "scheme", "factor", "lower", "higher", "analysis", "note", "description", "role"),
    *("excluded", "left_out", "sample_a", "sample_b", "cohort_a", "cohort_b", "condition_a", "condition_b"),
]


@dataclass
class Results:
    """The folder `results`, and the parts of the config that name what is in it. `saved` omits the baselines."""

    folder: Path
    profiles: Sequence[str]
    models: Sequence[str]
    saved: Sequence[str]
    case: Sequence[str]
    control: Sequence[str]
    stages: Sequence[str]
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False)

    @property
    def case_name(self) -> str:
        return " or ".join(self.case)

    @property
    def control_name(self) -> str:
        return " or ".join(self.control)

    @cached_property
    def samples(self) -> pd.DataFrame:
        return self.read("study/samples.tsv")

    def read(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = read_tsv(self.folder / name, _TEXT)
        return self._tables[name]

    def table(self, name: str, **equal: object) -> pd.DataFrame:
        """The rows of a validation table that have these values."""
        rows = self.read(f"validation/{name}.tsv")
        for column, value in equal.items():
            rows = rows.loc[rows[column].eq(value)]  # type: ignore[arg-type]
        return rows

    def row(self, name: str, **equal: object) -> dict[str, Any]:
        """The first such row, or an empty one."""
        return next(iter(records(self.table(name, **equal).head(1))), {})

    def model_table(self, profile: str, model: str, name: str) -> pd.DataFrame:
        return self.read(f"models/{profile}/{model}/{name}.tsv")

    def about(self, profile: str, model: str) -> dict[str, Any]:
        """A saved model's settings and training summary; nothing for a baseline."""
        return self._abouts.get((profile, model), {})

    def scheme(self, profile: str, model: str) -> str | None:
        """Of the schemes with a defined AUROC, the one that best speaks for new patients, whatever its score."""
        defined = set(self.table("summary", profile=profile, model=model).dropna(subset="auroc")["scheme"])
        return next((scheme for scheme in ("lopo", "external", "cv") if scheme in defined), None)

    def signature(self, profile: str, model: str) -> pd.DataFrame:
        """The consensus signature, strongest first; without one, the saved model's relevances as `signature`."""
        consensus = self.table("consensus", profile=profile, model=model)
        if len(consensus) or model not in self.saved:
            return consensus
        own = self.model_table(profile, model, "signature").rename(columns={"relevance": "signature"})
        return own[own["signature"] > 0].assign(scheme="saved").reindex(columns=consensus.columns)

    def shapes(self, profile: str, model: str, most: int) -> pd.DataFrame:
        """The steps of a saved EBM's most relevant features, in that order."""
        ranked, steps = (self.model_table(profile, model, name) for name in ("signature", "shapes"))
        return ranked.loc[ranked["relevance"] > 0, ["feature"]].head(most).merge(steps, "left", "feature")

    def name(self, feature: str) -> FeatureName:
        return feature_name(feature, self._descriptions.get(feature, ""))

    @cached_property
    def _descriptions(self) -> Mapping[str, str]:
        table = self.read("study/descriptions.tsv")
        return dict(zip(table["feature"], table["description"], strict=True))

    @cached_property
    def _abouts(self) -> dict[tuple[str, str], dict[str, Any]]:
        return {
            (profile, model): json.loads((self.folder / f"models/{profile}/{model}/model.json").read_bytes())["about"]
            for profile in self.profiles
            for model in self.saved
        }


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.to_dict("records")  # type: ignore[return-value]


def is_ebm(model: str) -> bool:
    """Of the saved models, these have shape functions and the others have contrasts."""
    return model.startswith("ebm")
