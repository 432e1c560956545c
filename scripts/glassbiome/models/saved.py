"""The saved model: one versioned JSON file of plain numbers and names, scored with NumPy alone.

docs/outputs.md describes the format. A change to it needs a new version, and a reader for every older one.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glassbiome import __version__
from glassbiome.data.outcome import Outcome
from glassbiome.data.outcome_kinds import TwoClasses, make_outcome
from glassbiome.errors import UserError
from glassbiome.models.additive import AdditiveModel, Model, Score
from glassbiome.models.alignment import LEAST_COVERAGE, ONLY_PROFILE, Aligned, Layout
from glassbiome.models.clinical import ClinicalModel
from glassbiome.models.contrasts.model import ContrastModel
from glassbiome.models.shapes.model import ShapeModel

FORMAT = 2
FILE = "model.json"
_FORMS: list[type[AdditiveModel]] = [ShapeModel, ContrastModel, ClinicalModel]


@dataclass(frozen=True)
class SavedModel:
    """A model with its outcome, the inputs that it takes, and what is known of how it was made."""

    model: Model
    outcome: Outcome  # without values
    layout: Layout
    about: dict[str, Any] = field(default_factory=dict)
    closure: Layout | None = None  # format 1 also closes a sample over the features that no training sample had

    def predict(self, samples: Any) -> pd.DataFrame:
        """Score samples x features, matched by name, as `glassbiome predict` does.

        For a combination, give a dict with a DataFrame for each profile and a Series for each clinical column.
        A sample with too little coverage gets no score, and a table of only such samples is refused.
        """
        aligned = self.align(samples)
        return self.explain(aligned, np.arange(len(aligned.names)))

    def predict_proba(self, samples: Any) -> np.ndarray:
        """Samples x classes, in the order of `outcome.names`; NaN where `predict` gives no score."""
        aligned = self.align(samples)
        scores = self.model.score(aligned.inputs, np.arange(len(aligned.names)))
        return self.outcome.probabilities(np.where(aligned.coverage[:, None] < LEAST_COVERAGE, np.nan, scores))

    @property
    def levels(self) -> dict[str, list[str]]:
        """The levels that the model knows of each clinical column of categories."""
        parts = [part for score in self.model.scores.values() for part in score.parts.values()]
        columns = [zip(part.terms, part.points, strict=True) for part in parts if isinstance(part, ClinicalModel)]
        return {name: list(points) for each in columns for name, points in each if not self.layout.columns[name]}

    def align(self, samples: Any) -> Aligned:
        """New samples as the model reads them."""
        aligned = self.layout.align(samples)
        return aligned._replace(inputs=self.closure.align(samples).inputs) if self.closure else aligned

    def explain(self, samples: Aligned, rows: np.ndarray) -> pd.DataFrame:
        """The table of `predict`. The names and coverage of `samples` are those of `rows`."""
        model, contributions = self.model, self.model.contributions(samples.inputs, rows)
        for each in contributions:
            each[samples.coverage < LEAST_COVERAGE] = np.nan
        scores = np.where(samples.coverage[:, None] < LEAST_COVERAGE, np.nan, model.total(contributions))
        columns = {"sample": list(samples.names), **self.outcome.predictions(scores), "coverage": samples.coverage}
        columns |= self.outcome.score_columns(scores)
        for target, intercept in zip(model.scores, model.intercepts, strict=True):
            columns[f"intercept:{target}" if target else "intercept"] = intercept
        terms = pd.DataFrame(np.hstack(contributions), columns=list(map(model.label, model.terms)))
        return pd.concat([pd.DataFrame(columns), terms], axis=1)

    def save(self, folder: str | Path) -> None:
        """Write the model into `folder`, which is made if need be."""
        content = {
            "format": FORMAT,
            "glassbiome": __version__,
            "about": self.about,
            "outcome": {"kind": self.outcome.kind, "names": self.outcome.names},
            "scores": {
                target: {
                    "intercept": score.intercept,
                    "parts": {block: {"form": part.form, **asdict(part)} for block, part in score.parts.items()},
                }
                for target, score in self.model.scores.items()
            },
            "columns": {name: "number" if number else "category" for name, number in self.layout.columns.items()},
            "profiles": {
                name: {
                    "features": features,
                    "unseen": np.flatnonzero(~self.layout.seen[name]),
                    "closed_over_unseen": self.closure is not None,
                }
                for name, features in self.layout.features.items()
            },
        }
        Path(folder).mkdir(parents=True, exist_ok=True)
        text = ",\n".join(f'"{key}": {json.dumps(value, default=_plain)}' for key, value in content.items())
        (Path(folder) / FILE).write_text(f"{{\n{text}\n}}\n")


def load_model(folder: str | Path) -> SavedModel:
    """Open a model's folder, or its model.json."""
    path = Path(folder) if Path(folder).is_file() else Path(folder) / FILE
    if not path.is_file():
        raise UserError(f"{folder} has no {FILE}. Give a model's folder, such as results/models/species/ebm.")
    try:
        content = json.loads(path.read_bytes())
        if content["format"] <= FORMAT:
            return _checked(_read(_from_format_1(content) if content["format"] == 1 else content))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is damaged, or is not a glassbiome model ({error!r}). Copy it again.") from error
    raise UserError(
        f"{path} has format {content['format']}, and this release reads up to {FORMAT}. Upgrade glassbiome."
    )


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Format 1 holds two classes and one profile."""
    about, part = content["about"], {"form": content["family"], **content["parameters"]}
    labels = [" or ".join(about.get("labels", {}).get(role, [role])) for role in ("control", "case")]
    profile = about.get("profile", ONLY_PROFILE)
    return {
        "about": about,
        "outcome": {"kind": TwoClasses.kind, "names": ["control", "case"] if labels == ["False", "True"] else labels},
        "scores": {"": {"intercept": part["intercept"], "parts": {profile: part}}},
        "columns": {},
        "profiles": {
            profile: {"features": content["features"], "unseen": content["unseen"], "closed_over_unseen": True}
        },
    }


def _read(content: dict[str, Any]) -> SavedModel:
    features = {name: profile["features"] for name, profile in content["profiles"].items()}
    seen = {name: np.ones(len(each), bool) for name, each in features.items()}
    for name, profile in content["profiles"].items():
        seen[name][profile["unseen"]] = False
    layout = Layout(features, seen, {name: kind == "number" for name, kind in content["columns"].items()})
    closure = None
    if any(profile["closed_over_unseen"] for profile in content["profiles"].values()):
        closure = replace(layout, seen={name: np.ones_like(each) for name, each in seen.items()})
    forms = {form.form: form for form in _FORMS}
    scores = {
        target: Score(
            float(score["intercept"]),
            {block: forms[part["form"]].from_saved(part) for block, part in score["parts"].items()},
        )
        for target, score in content["scores"].items()
    }
    model = Model((closure or layout).seen, scores)
    return SavedModel(model, make_outcome(**content["outcome"]), layout, content["about"], closure)


def _checked(saved: SavedModel) -> SavedModel:
    """Scoring one sample shows that the arrays fit each other."""
    layout = saved.layout
    sample: dict[str, Any] = {name: pd.Series([np.nan]) for name in layout.columns}
    for name, features in layout.features.items():
        sample[name] = pd.DataFrame(layout.seen[name][None, :], columns=list(features))
    saved.model.score(saved.align(sample).inputs, np.arange(1))
    return saved


def _plain(value: np.ndarray | np.generic) -> Any:
    return value.tolist()
