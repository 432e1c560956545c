"""The final model of a profile: trained on every case and control, saved, and explained."""

import json
import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from glassbiome.data.packed import PackedProfile
from glassbiome.data.training import Fit, Training
from glassbiome.errors import UserError
from glassbiome.models.additive import AdditiveModel, ContrastModel, ShapeModel
from glassbiome.models.estimator import GlassBoxClassifier
from glassbiome.models.saved import SavedModel
from glassbiome.study.roster import Roster
from glassbiome.tables.tsv import write_tsv
from glassbiome.transforms.clades import sum_members

log = logging.getLogger(__name__)
DIGITS = "%.8g"


@dataclass(frozen=True)
class FinalSet:
    """A profile's samples: all are scored, and the trainable ones are learned from."""

    profile: PackedProfile
    roster: Roster

    @classmethod
    def read(cls, files: Mapping[str, str], external_cohorts: Iterable[str]) -> Self:
        """From a rule's inputs `samples`, `proportions` and `about`."""
        return cls(PackedProfile(files["proportions"], files["about"]), Roster.read(files["samples"], external_cohorts))

    @cached_property
    def rows(self) -> np.ndarray:
        """Each sample's row in the profile, or -1."""
        return self.profile.rows_of(self.roster.samples)

    @property
    def trained(self) -> np.ndarray:
        return self.roster.trainable & (self.rows >= 0)

    @cached_property
    def training(self) -> Training:
        roster, used = self.roster, self.trained
        if not (roster.cases[used].any() and roster.controls[used].any()):
            raise UserError(
                f"The profile has {roster.cases[used].sum()} cases and {roster.controls[used].sum()} controls to train "
                "on, and a model needs both. Look for samples that are missing from its table, excluded in "
                "results/qc/samples.tsv, or in `external_cohorts`."
            )
        return Training(self.rows[used], roster.cases[used], roster.cohorts[used], roster.subjects[used])


def publish(
    estimator: GlassBoxClassifier, fit: Fit, final: FinalSet, about: dict[str, Any], references: list[str], path: str
) -> None:
    """Write the model at `path`, and beside it its signature and every sample's explanation."""
    folder, table, model = Path(path).parent, final.profile.table, fit.model
    assert isinstance(model, AdditiveModel)
    about = about | {
        "kind": final.profile.kind,
        "settings": estimator.get_params(),
        "training": _summary(fit, final),
        "references": json.loads(Path(references[0]).read_text()) if references else {},
    }
    saved = SavedModel(model, list(table.features), table.seen(final.training.rows), about)
    saved.save(folder)

    names = estimator.terms(table).names
    signature = {"feature": [names[term] for term in fit.terms], "relevance": fit.relevance, "direction": fit.direction}
    ranked = pd.DataFrame(signature).astype({"direction": int}).sort_values("relevance", ascending=False, kind="stable")
    write_tsv(ranked, folder / "signature.tsv", DIGITS)

    present = final.rows >= 0
    rows, samples = final.rows[present], final.roster.samples[present]
    coverage = table.share_on(saved.seen, rows)
    explanations = saved.explain(table, rows, samples, coverage)
    write_tsv(explanations, folder / "explanations.tsv.gz", DIGITS)
    scores = final.roster.sheet.loc[present, ["sample", "condition", "cohort"]]
    scores = scores.assign(
        trained=final.trained[present], probability=explanations.iloc[:, 1].to_numpy(), coverage=coverage
    )
    write_tsv(scores, folder / "scores.tsv", DIGITS)
    if isinstance(model, ShapeModel):
        write_tsv(_shapes(model, final), folder / "shapes.tsv", DIGITS)
    elif isinstance(model, ContrastModel):
        write_tsv(_contrasts(model, saved.features), folder / "contrasts.tsv")
        write_tsv(_weights(model, model.values(table, rows), samples), folder / "weights.tsv.gz", DIGITS)
    log.info("Saved a model of %d terms, trained on %d samples", len(model.terms), final.trained.sum())


def _summary(fit: Fit, final: FinalSet) -> dict[str, Any]:
    training = final.training
    return {
        "cases": training.labels.sum(),
        "controls": (~training.labels).sum(),
        "in_mixed_cohorts": (training.balancing_weights > 0).sum(),
        "subjects": len(np.unique(training.subjects)),
        "cohorts": final.roster.cohort_names[np.unique(training.cohorts)],
        "median_total": np.median(final.profile.table.totals[training.rows]),
        "selected": len(fit.terms),
        "passed_fdr": fit.passed if fit.passed >= 0 else None,
    }


def _shapes(model: ShapeModel, final: FinalSet) -> pd.DataFrame:
    """One row for each step. `low` and `high` are in the table's own units, for a sample of the median total."""
    table, training = final.profile.table, final.training
    values = sum_members(table, training.rows, model.members)
    rows = []
    for term, cuts, steps, column in zip(model.terms, model.cuts, model.steps, values.T, strict=True):
        found = cuts.searchsorted(column, side="right")
        edges = np.concatenate([[0], np.where(cuts > 1e-30, cuts, 0), [1]])  # the step from 0 to 0 is absence
        for step, contribution in enumerate(steps):
            labels = training.labels[found == step]
            rows.append((term, edges[step], edges[step + 1], contribution, labels.sum(), (~labels).sum()))
    shapes = pd.DataFrame(rows, columns=["feature", "low_share", "high_share", "contribution", "cases", "controls"])
    total = np.median(table.totals[training.rows])
    return shapes.assign(low=shapes["low_share"] * total, high=shapes["high_share"] * total)


def _contrasts(model: ContrastModel, features: list[str]) -> pd.DataFrame:
    rows = [
        (term, features[model.parts[part]], row[part], "numerator" if row[part] > 0 else "denominator")
        for term, row in zip(model.terms, model.coefficients, strict=True)
        for part in np.argsort(-row, kind="stable")
        if row[part]
    ]
    return pd.DataFrame(rows, columns=["term", "feature", "coefficient", "side"])


def _weights(model: ContrastModel, values: np.ndarray, samples: np.ndarray) -> pd.DataFrame:
    weights = model.weights(values)
    return pd.DataFrame(
        {
            "sample": np.repeat(samples, len(model.terms)),
            "term": model.terms * len(samples),
            "value": values.ravel(),
            "weight": weights.ravel(),
            "product": (values * weights).ravel(),
        }
    )
