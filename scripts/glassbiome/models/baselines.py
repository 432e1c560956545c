"""Yardsticks: a random forest and the lasso, on proportions or log-ratios. They are validated but never saved."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from glassbiome.data.abundances import Abundances
from glassbiome.data.folds import deal_folds, most_folds
from glassbiome.data.training import Fit, Training
from glassbiome.errors import UserError
from glassbiome.models.estimator import AbundanceClassifier
from glassbiome.transforms.logratios import balance_basis, clr, distal_partition, principal_partition
from glassbiome.transforms.zeros import ZeroReplacer

TRANSFORMS = ("proportions", "log", "clr", "principal_balances", "distal_balances")
MOST_BALANCE_PARTS = 5_000  # the tree needs a distance for every pair


@dataclass(frozen=True)
class _Baseline:
    """A transform and a scikit-learn model, fitted on the same rows."""

    transform: str
    columns: np.ndarray
    zeros: ZeroReplacer | None = None
    basis: np.ndarray | None = None
    learner: Any = None
    prior: float = 0.0

    def inputs(self, table: Abundances, rows: np.ndarray) -> np.ndarray:
        values = table.take(rows, self.columns)
        if self.zeros is None:
            return values
        positive = self.zeros.replace(values.astype(np.float64), table.totals[rows])
        if self.transform == "clr":
            return clr(positive)
        return np.log(positive) if self.basis is None else np.log(positive) @ self.basis

    def score(self, table: Abundances, rows: np.ndarray) -> np.ndarray:
        if self.learner is None:
            return np.full(len(rows), self.prior)
        inputs = self.inputs(table, rows)
        if hasattr(self.learner, "decision_function"):
            return self.learner.decision_function(inputs)
        return logit(np.clip(self.learner.predict_proba(inputs)[:, 1], 1e-4, 1 - 1e-4))


class _BaselineClassifier(AbundanceClassifier):
    input_scale: str

    @abstractmethod
    def _learn(self, inputs: np.ndarray, training: Training) -> tuple[BaseEstimator, np.ndarray, np.ndarray]:
        """The fitted learner, and each input's importance and direction."""

    def fit_many(self, table: Abundances, trainings: Sequence[Training]) -> Iterator[Fit]:
        if self.input_scale not in TRANSFORMS:
            raise UserError(f"Unknown transform {self.input_scale!r}; choose from {', '.join(TRANSFORMS)}.")
        for training in trainings:
            model = self._fit_transform(table, training)
            if len(model.columns) < 2:
                yield Fit(replace(model, prior=training.log_odds), np.zeros(0, int), np.zeros(0), np.zeros(0))
                continue
            learner, relevance, direction = self._learn(model.inputs(table, training.rows), training)
            if model.basis is not None:
                relevance, direction = np.abs(model.basis) @ relevance, np.sign(model.basis @ (relevance * direction))
            used = relevance > 0
            yield Fit(replace(model, learner=learner), model.columns[used], relevance[used], direction[used])

    def _fit_transform(self, table: Abundances, training: Training) -> _Baseline:
        columns = np.flatnonzero(table.seen(training.rows))
        if training.fixed_terms is not None:
            columns = np.intersect1d(columns, training.fixed_terms)
        if self.input_scale == "proportions" or len(columns) < 2:
            return _Baseline(self.input_scale, columns)
        values, totals = table.take(training.rows, columns).astype(np.float64), table.totals[training.rows]
        zeros = ZeroReplacer.fit(values, totals)
        if not self.input_scale.endswith("balances"):
            return _Baseline(self.input_scale, columns, zeros)
        if len(columns) > MOST_BALANCE_PARTS:
            raise UserError(f"Balances take up to {MOST_BALANCE_PARTS:,} features, not {len(columns):,}; use clr.")
        positive = zeros.replace(values, totals)
        distal = self.input_scale == "distal_balances"
        partition = distal_partition(positive, training.labels) if distal else principal_partition(positive)
        return _Baseline(self.input_scale, columns, zeros, balance_basis(partition))


@dataclass(eq=False, repr=False)
class Forest(_BaselineClassifier):
    """A random forest on `input_scale`, which is one of `TRANSFORMS`."""

    input_scale: str = "proportions"
    trees: int = 500
    min_samples_leaf: int = 5
    n_jobs: int = 1
    random_state: int = 0

    def _learn(self, inputs: np.ndarray, training: Training) -> tuple[BaseEstimator, np.ndarray, np.ndarray]:
        forest = RandomForestClassifier(
            self.trees, min_samples_leaf=self.min_samples_leaf, n_jobs=self.n_jobs, random_state=self.random_state
        ).fit(inputs, training.labels)
        residuals = (training.labels - training.labels.mean()).astype(inputs.dtype)
        return forest.set_params(n_jobs=1), forest.feature_importances_, np.sign(residuals @ inputs)


@dataclass(eq=False, repr=False)
class Lasso(_BaselineClassifier):
    """L1 logistic regression on standardised `input_scale`. Inner folds of whole subjects choose the penalty."""

    input_scale: str = "log"
    penalties: int = 6
    inner_folds: int = 5
    random_state: int = 0

    def _learn(self, inputs: np.ndarray, training: Training) -> tuple[BaseEstimator, np.ndarray, np.ndarray]:
        cases = training.labels
        lasso = LogisticRegression(l1_ratio=1, solver="liblinear", tol=1e-3, random_state=self.random_state)
        learner = make_pipeline(StandardScaler(), lasso)
        folds = min(self.inner_folds, most_folds(training.subjects, cases, ~cases))
        if folds >= 2:
            rng = np.random.default_rng(self.random_state)
            inner = PredefinedSplit(deal_folds(training.subjects, cases, ~cases, folds, rng))
            grid = {"logisticregression__C": np.geomspace(10, 1000, self.penalties) / len(cases)}
            learner.set_params(
                **GridSearchCV(learner, grid, scoring="neg_log_loss", cv=inner, refit=False)
                .fit(inputs, cases)
                .best_params_
            )
        learner.fit(inputs, cases)
        return learner, np.abs(lasso.coef_[0]), np.sign(lasso.coef_[0])
