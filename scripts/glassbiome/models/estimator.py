"""The scikit-learn face of every model: `fit` is the batch routine called with one training set."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    check_non_negative,
    validate_data,
)

from glassbiome.data.abundances import Abundances
from glassbiome.data.training import Fit, Training
from glassbiome.errors import UserError
from glassbiome.models.additive import AdditiveModel, probability
from glassbiome.models.alignment import align, require_coverage
from glassbiome.models.saved import SavedModel
from glassbiome.transforms.clades import Terms

_FLOATS = [np.float64, np.float32]


class AbundanceClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A two-class model of raw abundances. Everything that is learned, is learned inside `fit_many`."""

    @abstractmethod
    def fit_many(self, table: Abundances, trainings: Sequence[Training]) -> Iterator[Fit]:
        """One fit for each training set, in order. A fit depends on the rows of its own set alone."""

    def terms(self, table: Abundances) -> Terms:
        """What the model can select from."""
        return Terms(table)

    def fit(
        self, X: ArrayLike, y: ArrayLike, cohorts: ArrayLike | None = None, subjects: ArrayLike | None = None
    ) -> Self:
        """Learn from samples x features: counts, percentages or fractions, zeros allowed.

        A positive score means `classes_[1]`. With `cohorts`, cases are compared with controls of their own cohort.
        With `subjects`, no inner split divides a subject; a missing subject is a person of its own.
        """
        values, labels = validate_data(self, X, y, dtype=_FLOATS)
        check_classification_targets(labels)
        check_consistent_length(labels, cohorts, subjects)
        self.classes_ = np.unique(labels)
        if len(self.classes_) != 2:
            found = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise UserError(f"Only binary classification is supported. y has {found}; give cases and controls.")
        check_non_negative(values, type(self).__name__)
        self.features_ = list(getattr(self, "feature_names_in_", map(str, range(values.shape[1]))))
        table = Abundances.close(values, self.features_)
        rows = np.arange(len(labels))
        training = Training(
            rows,
            labels == self.classes_[1],
            np.zeros_like(rows) if cohorts is None else pd.factorize(np.asarray(cohorts), use_na_sentinel=False)[0],
            rows if subjects is None else _subject_codes(subjects),
        )
        self.seen_ = table.seen(rows)
        self.fit_ = next(self.fit_many(table, [training]))
        names = self.terms(table).names
        self.relevance_ = pd.Series(self.fit_.relevance, [names[term] for term in self.fit_.terms], name="relevance")
        self.relevance_ = self.relevance_.sort_values(ascending=False, kind="stable")
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The log-odds of `classes_[1]`. A DataFrame is aligned by feature name."""
        table, rows = self._close(X)
        return self.fit_.model.score(table, rows)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Samples x classes."""
        scores = self.decision_function(X)
        return probability(np.column_stack([-scores, scores]))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likelier class of each sample."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def _close(self, X: ArrayLike) -> tuple[Abundances, np.ndarray]:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            check_array(X, ensure_non_negative=True, estimator=self)
            table, coverage = align(X, self.features_, self.seen_)
            require_coverage(coverage, X.columns, self.features_)
        else:
            values = validate_data(self, X, dtype=_FLOATS, ensure_non_negative=True, reset=False)
            table = Abundances.close(values, self.features_)
        return table, np.arange(len(table.totals))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # on data whose signal is in the row totals, which closing removes
        return tags


class GlassBoxClassifier(AbundanceClassifier):
    """A model whose score is a sum that can be read."""

    @property
    def model_(self) -> AdditiveModel:
        """The fitted model as plain arrays."""
        return cast(AdditiveModel, self.fit_.model)

    @property
    def intercept_(self) -> float:
        """The score of a sample whose contributions are all zero."""
        return self.model_.intercept

    def explain(self, X: ArrayLike) -> pd.DataFrame:
        """Samples x terms, in log-odds. With `intercept_`, each row sums to `decision_function`."""
        table, rows = self._close(X)
        return self._by_term(self.model_.contributions(table, rows), X)

    def save(self, folder: str | Path) -> None:
        """Write the model for `glassbiome predict` and `load_model`, which match features by name."""
        check_is_fitted(self)
        labels = {"case": [str(self.classes_[1])], "control": [str(self.classes_[0])]}
        SavedModel(self.model_, self.features_, self.seen_, {"labels": labels, "settings": self.get_params()}).save(
            folder
        )

    def _by_term(self, values: np.ndarray, X: ArrayLike) -> pd.DataFrame:
        return pd.DataFrame(values, X.index if isinstance(X, pd.DataFrame) else None, self.model_.terms)


def _subject_codes(subjects: ArrayLike) -> np.ndarray:
    codes = pd.factorize(pd.Series(np.asarray(subjects, object)).replace("", None), sort=True)[0]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)
