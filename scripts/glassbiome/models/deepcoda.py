"""DeepCoDA (Quinn et al. 2020): log-contrasts, each weighted for each patient by a small network."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike

from glassbiome.data.abundances import Abundances
from glassbiome.data.training import Fit, Training
from glassbiome.errors import UserError
from glassbiome.models.contrasts.model import ContrastModel
from glassbiome.models.contrasts.network import Recipe
from glassbiome.models.contrasts.parts import Parts, prepare_parts
from glassbiome.models.contrasts.tables import contrast_table, weight_table
from glassbiome.models.contrasts.training import Trainer
from glassbiome.models.estimator import Classifier, Regressor, sample_index
from glassbiome.models.glass_box import GlassBox, Samples


@dataclass(eq=False, repr=False)
class DeepCoDALearner(GlassBox):
    """Log-odds = intercept + the sum over contrasts of (this patient's weight) x (the contrast's value).

    Parameters
    ----------
    n_contrasts, max_parts : how many log-contrasts, and the most parts in each (None: no pruning).
    self_explain, hidden_units : whether a network gives each patient their own weights, and its width.
    max_features : how many of the best-screened features the contrasts may use (None: all).
    by_cohort : screen and weight rows so that a feature that only marks a cohort earns nothing.
    zeros : "multiplicative", or "czm" or "gbm" for counts.
    start : "linear" starts from the linear model, on centred and scaled logs; "glorot" is the authors' start.
    anchor : the share of the loss that asks each contrast to predict on its own. A large study drops it
        if held-out subjects show that an interaction predicts better.
    zero_sum_penalty : None makes each contrast sum to zero exactly; a number is the authors' soft penalty.
    l1, l2, head_l2 : penalties on the coefficients and the network's output layer. The last two are priors,
        divided by the number of rows.
    loss : "cross_entropy" or "squared_error".
    epochs, batch_size, learning_rate : Adam's schedule (batch_size None: all rows at each step).
    device : "auto" takes a GPU if there is one; or any torch device.
    memory_mb : about how much the models that train together may take.
    """

    n_contrasts: int = 5
    max_parts: int | None = 20
    self_explain: bool = True
    hidden_units: int = 16
    max_features: int | None = 150
    by_cohort: bool = True
    zeros: str = "multiplicative"
    start: str = "linear"
    anchor: float = 0.8
    zero_sum_penalty: float | None = None
    l1: float = 0.0
    l2: float = 100.0
    head_l2: float = 5.0
    loss: str = "cross_entropy"
    epochs: int = 30
    batch_size: int | None = None
    learning_rate: float = 0.04
    device: str = "auto"
    memory_mb: float = 256
    random_state: int = 0

    def fit_many(self, table: Abundances, trainings: Sequence[Training]) -> Iterator[Fit]:
        return self.train(self.prepare(table, trainings))

    def prepare(self, table: Abundances, trainings: Sequence[Training]) -> Iterator[Parts]:
        """Screen each training set and replace its zeros."""
        return prepare_parts(table, trainings, self.max_features, self.zeros, self.by_cohort)

    def train(self, sets: Iterable[Parts]) -> Iterator[Fit]:
        """Fit training sets whose zeros are already replaced, as many at once as `memory_mb` allows."""
        if self.start not in ("linear", "glorot") or self.loss not in ("cross_entropy", "squared_error"):
            raise UserError('start must be "linear" or "glorot", and loss "cross_entropy" or "squared_error".')
        recipe = Recipe(**{field.name: getattr(self, field.name) for field in fields(Recipe)})
        device = self.device if self.device != "auto" else "cuda" if torch.cuda.is_available() else "cpu"
        trainer = Trainer(recipe, self.by_cohort, device)
        chunk: list[Parts] = []
        held = 0
        for parts in sets:
            rows, columns = parts.positive.shape
            need = 4 * rows * (4 * columns + 4 * self.hidden_units + 16 * self.n_contrasts)
            if chunk and held + need > self.memory_mb * 2**20:
                yield from trainer.fit(chunk)
                chunk, held = [], 0
            chunk.append(parts)
            held += need
        yield from trainer.fit(chunk)

    def result_tables(self, model: ContrastModel, samples: Samples) -> dict[str, pd.DataFrame]:
        return {"contrasts.tsv": contrast_table(model, samples), "weights.tsv.gz": weight_table(model, samples)}

    @property
    def contrasts_(self) -> pd.DataFrame:
        """Contrasts x features. The positive parts are the numerator, which on average speaks for `classes_[1]`."""
        model = self.only_fit().model
        coefficients = np.zeros((len(model.terms), len(self.features_)))
        coefficients[:, model.parts] = model.coefficients
        return pd.DataFrame(coefficients, model.terms, self.features_)

    def contrast_values(self, X: ArrayLike) -> pd.DataFrame:
        """Samples x contrasts: each contrast's value."""
        inputs, rows = self._prepared(X)
        model, (table,) = self.only_fit().model, inputs.closed_over(self.model_.seen, rows).profiles.values()
        return pd.DataFrame(model.values(table, rows), sample_index(X), model.terms)

    def weights(self, X: ArrayLike) -> pd.DataFrame:
        """Samples x contrasts: each patient's own weights. Times `contrast_values`, they are `explain`."""
        values = self.contrast_values(X)
        return pd.DataFrame(self.only_fit().model.weights(values.to_numpy()), values.index, values.columns)


class DeepCoDA(Classifier, DeepCoDALearner):
    """DeepCoDA for two or more classes. `DeepCoDALearner` describes its settings."""


class DeepCoDARegressor(Regressor, DeepCoDALearner):
    """DeepCoDA for a number. `DeepCoDALearner` describes its settings."""
