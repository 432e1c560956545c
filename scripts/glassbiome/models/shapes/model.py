"""A fitted EBM as plain arrays."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from glassbiome.data.abundances import Abundances
from glassbiome.models.additive import AdditiveModel
from glassbiome.transforms.clades import sum_members


@dataclass(frozen=True)
class ShapeModel(AdditiveModel[Abundances]):
    """An EBM: each term is a step function of one feature's proportion, or of a clade's."""

    form = "ebm"

    members: list[list[int]]  # the features that each term sums
    cuts: list[np.ndarray]  # a proportion equal to a cut belongs to the step above it
    steps: list[np.ndarray]  # one more than cuts

    def contributions(self, table: Abundances, rows: np.ndarray) -> np.ndarray:
        values = sum_members(table, rows, self.members)
        contributions = np.empty(values.shape)
        for term, (cuts, steps) in enumerate(zip(self.cuts, self.steps, strict=True)):
            contributions[:, term] = steps[cuts.searchsorted(values[:, term], side="right")]
        return contributions

    def scaled(self, factor: float) -> Self:
        return replace(self, steps=[factor * steps for steps in self.steps])

    @classmethod
    def from_saved(cls, fields: dict[str, Any]) -> Self:
        cuts, steps = ([np.array(each, float) for each in fields[key]] for key in ("cuts", "steps"))
        if [len(each) + 1 for each in cuts] != [len(each) for each in steps]:
            raise ValueError("its cuts and steps do not match")
        return cls(float(fields["intercept"]), fields["terms"], fields["members"], cuts, steps)
