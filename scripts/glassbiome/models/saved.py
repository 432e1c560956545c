"""The saved model: one versioned JSON file of plain numbers and names, scored with NumPy alone.

docs/outputs.md describes the format. A change to it needs a new version, and a reader for every older one.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glassbiome import __version__
from glassbiome.data.abundances import Abundances
from glassbiome.errors import UserError
from glassbiome.models.additive import AdditiveModel, ContrastModel, ShapeModel, probability
from glassbiome.models.alignment import LEAST_COVERAGE, align, require_coverage
from glassbiome.transforms.zeros import ZeroReplacer

FORMAT = 1
FILE = "model.json"


@dataclass(frozen=True)
class SavedModel:
    """A model with the features of its training table, and what is known of how it was made."""

    model: AdditiveModel
    features: list[str]
    seen: np.ndarray  # for each feature: did a training sample have it?
    about: dict[str, Any] = field(default_factory=dict)

    def predict(self, samples: pd.DataFrame) -> pd.DataFrame:
        """Score samples x features, matched by name, as `glassbiome predict` does.

        A sample with too little coverage gets no score, and a table of only such samples is refused.
        """
        table, coverage = align(samples, self.features, self.seen)
        require_coverage(coverage, samples.columns, self.features)
        return self.explain(table, np.arange(len(samples)), samples.index, coverage)

    def explain(self, table: Abundances, rows: np.ndarray, names: Any, coverage: np.ndarray) -> pd.DataFrame:
        """The table of `predict`, for rows that are already closed over the model's features."""
        contributions = self.model.contributions(table, rows)
        log_odds = self.model.intercept + contributions.sum(axis=1)
        scores = {"sample": list(names), "probability": probability(log_odds), "coverage": coverage}
        frame = pd.DataFrame(scores | {"log_odds": log_odds, "intercept": self.model.intercept})
        unscored = coverage < LEAST_COVERAGE
        frame.loc[unscored, ["probability", "log_odds"]] = contributions[unscored] = np.nan
        return pd.concat([frame, pd.DataFrame(contributions, columns=self.model.terms)], axis=1)

    def save(self, folder: str | Path) -> None:
        """Write the model into `folder`, which is made if need be."""
        content = {
            "format": FORMAT,
            "glassbiome": __version__,
            "family": "ebm" if isinstance(self.model, ShapeModel) else "deepcoda",
            "about": self.about,
            "parameters": asdict(self.model),
            "features": self.features,
            "unseen": np.flatnonzero(~self.seen),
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
        newer = content["format"] > FORMAT
        if not newer:
            reader = {"ebm": _read_shapes, "deepcoda": _read_contrasts}[content["family"]]
            seen = np.ones(len(content["features"]), bool)
            seen[content["unseen"]] = False
            saved = SavedModel(reader(content["parameters"]), content["features"], seen, content["about"])
            # Scoring one sample shows that the arrays fit each other.
            saved.model.score(Abundances.close(np.ones((1, len(saved.features))), saved.features), np.arange(1))
            return saved
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(f"{path} is damaged, or is not a glassbiome model ({error!r}). Copy it again.") from error
    raise UserError(
        f"{path} has format {content['format']}, and this release reads up to {FORMAT}. Upgrade glassbiome."
    )


def _plain(value: np.ndarray | np.generic) -> Any:
    return value.tolist()


def _read_shapes(p: dict[str, Any]) -> ShapeModel:
    cuts, steps = ([np.array(each, float) for each in p[key]] for key in ("cuts", "steps"))
    if [len(each) + 1 for each in cuts] != [len(each) for each in steps]:
        raise ValueError("its cuts and steps do not match")
    return ShapeModel(float(p["intercept"]), p["terms"], p["members"], cuts, steps)


def _read_contrasts(p: dict[str, Any]) -> ContrastModel:
    contrasts, hidden, zeros = len(p["terms"]), len(p["inner_bias"]), p["zeros"]
    shapes = {
        "centre": (len(p["parts"]),),
        "coefficients": (contrasts, len(p["parts"])),
        "offsets": (contrasts,),
        "inner": (hidden, contrasts),
        "inner_bias": (hidden,),
        "outer": (contrasts, hidden),
        "outer_bias": (contrasts,),
    }
    return ContrastModel(
        intercept=float(p["intercept"]),
        terms=p["terms"],
        parts=np.array(p["parts"], np.intp),
        zeros=ZeroReplacer(zeros["method"], np.array(zeros["limits"]), np.array(zeros["counts"]), zeros["total"]),
        **{name: np.array(p[name], float).reshape(shape) for name, shape in shapes.items()},
    )
