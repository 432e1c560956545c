"""Yardsticks: a random forest and the lasso, on proportions or log-ratios. They are validated but never saved.

As is usual for them, the blocks of a combination are put side by side in one table.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn import config_context, linear_model
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from glassbiome.data.abundances import Abundances
from glassbiome.data.clinical import Clinical
from glassbiome.data.dataset import Inputs
from glassbiome.data.folds import assign_folds, most_folds
from glassbiome.data.training import Fit, Training, TrainingSet
from glassbiome.errors import UserError
from glassbiome.models.clinical import ClinicalDesign
from glassbiome.models.combining import NEVER, ModelFit
from glassbiome.models.estimator import Classifier, Learner, Regressor
from glassbiome.transforms.logratios import balance_basis, clr, distal_partition, principal_partition
from glassbiome.transforms.zeros import ZeroReplacer

TRANSFORMS = ("proportions", "log", "clr", "principal_balances", "distal_balances")
MOST_BALANCE_PARTS = 5_000  # the tree needs a distance for every pair


@dataclass(frozen=True)
class _ProfileDesign:
    """A profile on one of the scales in `TRANSFORMS`, as learned from training rows."""

    scale: str
    columns: np.ndarray
    zeros: ZeroReplacer | None = None
    basis: np.ndarray | None = None
    usual: np.ndarray | None = None  # the mean inputs, which stand in for a sample that lacks the profile

    @classmethod
    def fit(cls, scale: str, table: Abundances, training: TrainingSet) -> Self:
        training = training.subset(table.present[training.rows])
        columns = np.flatnonzero(table.seen(training.rows))
        if training.fixed_terms is not None:
            columns = np.intersect1d(columns, training.fixed_terms)
        if len(columns) < 2:
            return cls("proportions", columns[:0])
        design = cls(scale, columns)
        if scale != "proportions":
            values, totals = table.take(training.rows, columns).astype(np.float64), table.totals[training.rows]
            zeros = ZeroReplacer.fit(values, totals)
            basis = _balances(scale, zeros.replace(values, totals), training) if scale.endswith("balances") else None
            design = cls(scale, columns, zeros, basis)
        return design if table.present.all() else replace(design, usual=design.inputs(table, training.rows).mean(0))

    def inputs(self, table: Abundances, rows: np.ndarray) -> np.ndarray:
        values = table.take(rows, self.columns)
        if self.zeros is not None:
            positive = self.zeros.replace(values.astype(np.float64), table.totals[rows])
            values = clr(positive) if self.scale == "clr" else np.log(positive)
            values = values if self.basis is None else values @ self.basis
        return values if self.usual is None else np.where(table.present[rows, None], values, self.usual)


class _Learned(NamedTuple):
    """What a scikit-learn model made of samples x inputs."""

    score: Callable[[np.ndarray], np.ndarray]  # gives samples x targets
    importance: np.ndarray  # targets x inputs
    direction: np.ndarray  # targets x inputs


@dataclass(frozen=True)
class _Pooled:
    """The designs of all blocks, and the model that reads them side by side."""

    seen: Mapping[str, np.ndarray]
    designs: Mapping[str, Any]
    learned: _Learned

    def score(self, inputs: Inputs, rows: np.ndarray) -> np.ndarray:
        blocks = inputs.closed_over(self.seen, rows).blocks
        return self.learned.score(np.hstack([each.inputs(blocks[name], rows) for name, each in self.designs.items()]))


class _Baseline(Learner):
    input_scale: str

    @abstractmethod
    def _learn(self, inputs: np.ndarray, training: TrainingSet) -> _Learned:
        """Fit samples x inputs."""

    def fit_models(self, inputs: Inputs, trainings: Sequence[TrainingSet]) -> Iterator[ModelFit]:
        if self.input_scale not in TRANSFORMS:
            raise UserError(f"Unknown transform {self.input_scale!r}; choose from {', '.join(TRANSFORMS)}.")
        for training in trainings:
            designs: dict[str, Any] = {
                name: ClinicalDesign.fit(block, training.rows)
                if isinstance(block, Clinical)
                else _ProfileDesign.fit(self.input_scale, block, training)
                for name, block in inputs.blocks.items()
            }
            matrices = [design.inputs(inputs.blocks[name], training.rows) for name, design in designs.items()]
            ends = np.cumsum([matrix.shape[1] for matrix in matrices])
            learned = self._learn(np.hstack(matrices), training) if ends[-1] else _constant(training)
            parts = {}
            for target, *measures in zip(training.outcome.targets, *learned[1:], strict=True):
                by_block = zip(designs.items(), *(np.split(each, ends[:-1]) for each in measures), strict=True)
                for (name, design), importance, direction in by_block:
                    parts[target, name] = _by_feature(design, inputs.blocks[name].features, importance, direction)
            seen = {name: table.seen(training.rows) for name, table in inputs.profiles.items()}
            yield ModelFit(_Pooled(seen, designs, learned), parts)


@dataclass(eq=False, repr=False)
class ForestLearner(_Baseline):
    """A random forest on `input_scale`, which is one of `TRANSFORMS`."""

    input_scale: str = "proportions"
    trees: int = 500
    min_samples_leaf: int = 5
    random_state: int = 0

    def _learn(self, inputs: np.ndarray, training: TrainingSet) -> _Learned:
        """Regression trees on each class's 0 or 1 make the same cuts as Gini's impurity, so one forest serves all.

        The trees are grown here, since scikit-learn's forests spend most of a small fit on checking each tree.
        """
        targets, rng = list(training.outcome.targets.values()), np.random.RandomState(self.random_state)
        values, size = np.column_stack([target.values for target in targets]), len(inputs)
        inputs, trees = np.asfortranarray(inputs, np.float32), []
        with config_context(skip_parameter_validation=True):
            for _ in range(self.trees):
                tree = DecisionTreeRegressor(
                    max_features="sqrt", min_samples_leaf=self.min_samples_leaf, random_state=rng
                )
                drawn = np.bincount(rng.randint(0, size, size), minlength=size)
                trees.append(tree.fit(inputs, values, drawn * training.weights, check_input=False))

        def score(new: np.ndarray) -> np.ndarray:
            new = np.ascontiguousarray(new, np.float32)
            means = np.mean([tree.predict(new, check_input=False) for tree in trees], axis=0).reshape(len(new), -1)
            return np.column_stack(
                [
                    t.score_of(mean) if t.varies else np.full(len(new), NEVER)
                    for t, mean in zip(targets, means.T, strict=True)
                ]
            )

        importance = np.mean([tree.feature_importances_ for tree in trees], axis=0)
        return _Learned(
            score, np.tile(importance, (len(targets), 1)), np.sign((values - values.mean(axis=0)).T @ inputs)
        )


@dataclass(eq=False, repr=False)
class LassoLearner(_Baseline):
    """L1 regression, logistic or linear, on standardised `input_scale`. Inner folds of subjects choose the penalty."""

    input_scale: str = "log"
    penalties: int = 6
    inner_folds: int = 5
    random_state: int = 0

    def _learn(self, inputs: np.ndarray, training: TrainingSet) -> _Learned:
        intercepts, slopes = map(np.array, zip(*(self._line(inputs, t) for t in training.by_target()), strict=True))
        spread = inputs.std(axis=0)
        return _Learned(lambda new: intercepts + new @ slopes.T, np.abs(slopes) * spread, np.sign(slopes))

    def _line(self, inputs: np.ndarray, training: Training) -> tuple[float, np.ndarray]:
        """The intercept, and the slope of each input."""
        target, strengths = training.outcome, np.geomspace(10, 1000, self.penalties)
        if not target.varies:
            return NEVER, np.zeros(inputs.shape[1])
        if target.link == "logit":
            lasso = linear_model.LogisticRegression(l1_ratio=1, solver="liblinear", tol=1e-3)
            grid, scoring = {"C": strengths / len(inputs)}, "neg_log_loss"
        else:
            lasso = linear_model.Lasso(alpha=target.scale / 10, tol=1e-2)
            grid, scoring = {"alpha": 2 * target.scale / strengths}, "neg_mean_squared_error"
        scaler = StandardScaler()
        pipeline = make_pipeline(scaler, lasso.set_params(random_state=self.random_state))
        step = pipeline.steps[-1][0]
        weights = {f"{step}__sample_weight": training.weights}
        if folds := min(self.inner_folds, most_folds(training.subjects, target.strata)):
            rng = np.random.default_rng(self.random_state)
            inner = PredefinedSplit(assign_folds(training.subjects, target.strata, folds, rng))
            grid = {f"{step}__{name}": values for name, values in grid.items()}
            search = GridSearchCV(pipeline, grid, scoring=scoring, cv=inner, refit=False)
            pipeline.set_params(**search.fit(inputs, target.values, **weights).best_params_)
        pipeline.fit(inputs, target.values, **weights)
        slopes = lasso.coef_.ravel() / scaler.scale_
        return float(np.ravel(lasso.intercept_)[0] - slopes @ scaler.mean_), slopes


class Forest(Classifier, ForestLearner):
    """A random forest for two or more classes."""


class ForestRegressor(Regressor, ForestLearner):
    """A random forest for a number."""


class Lasso(Classifier, LassoLearner):
    """The lasso for two or more classes."""


class LassoRegressor(Regressor, LassoLearner):
    """The lasso for a number."""


def _balances(scale: str, positive: np.ndarray, training: TrainingSet) -> np.ndarray:
    if positive.shape[1] > MOST_BALANCE_PARTS:
        raise UserError(f"Balances take up to {MOST_BALANCE_PARTS:,} features, not {positive.shape[1]:,}; use clr.")
    if scale == "principal_balances":
        return balance_basis(principal_partition(positive))
    strata = training.outcome.strata
    return balance_basis(distal_partition(positive, strata > strata.min()))


def _constant(training: TrainingSet) -> _Learned:
    scores = [each.baseline for each in training.by_target()]
    return _Learned(lambda new: np.tile(scores, (len(new), 1)), *np.zeros((2, len(scores), 0)))


def _by_feature(design: Any, features: Sequence[str], importance: np.ndarray, direction: np.ndarray) -> Fit:
    """The importances of a design's inputs, as those of the features or columns that they come from."""
    if isinstance(design, ClinicalDesign):
        terms = np.array([features.index(name) for name in design.names], int)
        basis = np.arange(len(terms))[:, None] == design.columns
    else:
        terms, basis = design.columns, design.basis
    if basis is not None:
        importance, direction = np.abs(basis) @ importance, np.sign(basis @ (importance * direction))
    used = importance > 0
    return Fit(design, terms[used], importance[used], direction[used])
