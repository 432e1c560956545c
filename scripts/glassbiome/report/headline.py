"""The results of the primary profile and model, which speak for the study. The answer itself is summary.json's."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import pandas as pd

from glassbiome.report.results import Results


@dataclass(frozen=True)
class Headline:
    """`verdict` is the content of summary.json."""

    results: Results
    verdict: dict[str, Any]

    @classmethod
    def of(cls, results: Results) -> Self:
        return cls(results, json.loads((results.folder / "summary.json").read_bytes()))

    @property
    def profile(self) -> str:
        return self.verdict["profile"]

    @property
    def model(self) -> str:
        return self.verdict["model"]

    @property
    def scheme(self) -> str | None:
        return self.verdict["scheme"]

    @property
    def beats_chance(self) -> bool:
        return self.verdict["answer"] in ("yes", "perhaps")

    def table(self, name: str, **equal: object) -> pd.DataFrame:
        return self.results.table(name, profile=self.profile, model=self.model, **equal)

    def row(self, name: str, **equal: object) -> dict[str, Any]:
        return self.results.row(name, profile=self.profile, model=self.model, **equal)

    @cached_property
    def summary(self) -> dict[str, Any]:
        return self.row("summary", scheme=self.scheme)

    @cached_property
    def cohorts(self) -> pd.DataFrame:
        """From the best to the worst, and then the undefined."""
        return self.table("metrics", scheme=self.scheme).sort_values("metric", ascending=False, kind="stable")

    @cached_property
    def external(self) -> dict[str, Any]:
        """The external test, where it is not the headline itself."""
        return {} if self.scheme == "external" else self.row("summary", scheme="external")

    @cached_property
    def stability(self) -> float:
        """The mean over cohorts, on half-size subsamples."""
        return self.table("stability", scheme="subsample")["stability"].astype(float).mean()

    @property
    def lucky_shuffles(self) -> int:
        """How many did as well as the true labels. With few shuffles, p is large even if none did."""
        return round(self.verdict["p_value"] * (self.verdict["permutations"] + 1)) - 1
