"""The Explainable Boosting Machine: screening and binning are ours, boosting is interpret's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier

from glassbiome.data.abundances import Abundances, take
from glassbiome.data.folds import hold_out
from glassbiome.data.training import Fit, Training
from glassbiome.errors import UserError
from glassbiome.models.estimator import Classifier, Regressor
from glassbiome.models.glass_box import GlassBox, Samples
from glassbiome.models.names import paper_bins
from glassbiome.models.shapes.boosting import Boosting, as_interpret_model
from glassbiome.models.shapes.model import ShapeModel
from glassbiome.models.shapes.tables import shape_table
from glassbiome.tables.lineages import RANKS
from glassbiome.tables.profiles import profile_kind
from glassbiome.transforms.clades import Terms
from glassbiome.transforms.screening import Screen, eighth_root, log_ppm, screen

_TRANSFORMS = {"eighth_root": eighth_root, "log_ppm": log_ppm}
REPORTED_FDR = 0.05  # a fit says how many terms pass this, since noise often passes a loose screen
DETECTED = float(np.finfo(np.float32).tiny)  # the cut between absent and present


@dataclass(frozen=True, kw_only=True)
class _ShapeFit(Fit):
    counts: list[np.ndarray]  # the training rows in each step
    bounds: np.ndarray  # each term's least and greatest proportion there


@dataclass(eq=False, repr=False)
class EBMLearner(GlassBox):
    """Log-odds = intercept + a step function of each selected feature's proportion.

    Parameters
    ----------
    ranks : the higher taxa that may be selected beside the features, where names carry a lineage.
    screen_scale : the scale of the screening test, "eighth_root" or "log_ppm".
    by_cohort : screen and weight rows so that a feature that only marks a cohort earns nothing.
    fdr, min_features, max_features : keep what passes this false discovery rate, within these bounds.
    bins : how many quantile bins; "paper" is 2 for taxa and 20 for anything else.
    zero_bin : give absence a bin of its own, without which quantiles erase a rare marker.
    monotone : let each shape only rise or only fall, as its screening test did.
    rounds, smoothing_rounds, learning_rate, max_leaves, min_samples_leaf : interpret's boosting.
    shrinkage : the L1 penalty on each step, times the root of the rows, as noise is. It flattens weak terms, which
        are then dropped, so the screen can be loose.
    bags, validation_size, early_stopping_rounds : each bag holds out this share of subjects, to stop on.
    """

    ranks: Sequence[str] = ("genus",)
    screen_scale: str = "eighth_root"
    by_cohort: bool = True
    fdr: float = 0.5
    min_features: int = 20
    max_features: int = 400
    bins: int | str = 3
    zero_bin: bool = True
    monotone: bool = False
    rounds: int = 3
    smoothing_rounds: int = 3
    learning_rate: float = 0.08
    max_leaves: int = 3
    min_samples_leaf: int = 2
    shrinkage: float = 0.1
    bags: int = 1
    validation_size: float = 0.0
    early_stopping_rounds: int = 50
    random_state: int = 0

    def terms(self, table: Abundances) -> Terms:
        return Terms(table, self.ranks)

    def fit_many(self, table: Abundances, trainings: Sequence[Training]) -> Iterator[Fit]:
        if self.screen_scale not in _TRANSFORMS or not set(self.ranks) <= set(RANKS):
            raise UserError(f"screen_scale must be one of {list(_TRANSFORMS)}, and ranks some of {list(RANKS)}.")
        terms = self.terms(table)
        bins = paper_bins(profile_kind(table.features)) if self.bins == "paper" else int(self.bins)
        screens = screen(terms.values, trainings, _TRANSFORMS[self.screen_scale], self.by_cohort)
        for training, screened in zip(trainings, screens, strict=True):
            yield self._fit_one(terms, training, screened, bins)

    def result_tables(self, model: ShapeModel, samples: Samples) -> dict[str, pd.DataFrame]:
        return {"shapes.tsv": shape_table(model, samples)}

    @property
    def ebm_(self) -> ExplainableBoostingClassifier:
        """The fitted interpret model, for interpret's viewers.

        Its inputs are the proportions of the selected terms, in the order of `explain`'s columns.
        """
        fit = cast(_ShapeFit, self.only_fit())
        return as_interpret_model(fit.model, fit.counts, fit.bounds)

    def _fit_one(self, terms: Terms, training: Training, screened: Screen, bins: int) -> Fit:
        count = min(max(screened.passing(self.fdr), self.min_features), self.max_features)
        chosen = screened.top(count if training.fixed_terms is None else len(training.fixed_terms))
        values = take(terms.values, training.rows, chosen).T
        cuts = quantile_cuts(values, bins, self.zero_bin)
        varying = np.isfinite(cuts).any(axis=1)
        chosen, values, cuts = chosen[varying], values[varying], cuts[varying]
        direction = np.sign(screened.z[chosen]).astype(int)
        sizes = np.isfinite(cuts).sum(axis=1) + 1
        binned = sum((values >= cut[:, None] for cut in cuts.T), np.zeros(values.shape, np.int16))
        intercept, steps = self._boost(binned, sizes, training, direction)

        # Steps lie end to end, so that every term is centred on the training rows and measured at once.
        term_of, starts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
        counts = np.bincount((binned + starts[:, None]).ravel(), minlength=len(steps))
        means = np.bincount(term_of, steps * counts) / len(training.rows)
        steps = steps - means[term_of]
        relevance = np.bincount(term_of, np.abs(steps) * counts) / len(training.rows)
        kept = np.flatnonzero(relevance > 1e-12)
        spans = [slice(starts[term], starts[term] + sizes[term]) for term in kept]
        model = ShapeModel(
            intercept=intercept + float(means.sum()),
            terms=[terms.names[term] for term in chosen[kept]],
            members=[terms.members(term) for term in chosen[kept].tolist()],
            cuts=[cuts[term, : sizes[term] - 1] for term in kept],
            steps=[steps[span] for span in spans],
        )
        passed = screened.passing(min(self.fdr, REPORTED_FDR))
        bounds = np.column_stack([values.min(axis=1), values.max(axis=1)])[kept].astype(np.float64)
        measures = chosen[kept], relevance[kept], direction[kept], passed
        return _ShapeFit(model, *measures, counts=[counts[span] for span in spans], bounds=bounds)

    def _boost(
        self, bins: np.ndarray, sizes: np.ndarray, training: Training, direction: np.ndarray
    ) -> tuple[float, np.ndarray]:
        if not len(bins):
            return training.baseline, np.zeros(0)
        weights = training.balancing_weights if self.by_cohort else np.ones(len(training.rows))
        bins, training, weights = bins[:, weights > 0], training.subset(weights > 0), weights[weights > 0]
        held = np.zeros((self.bags, len(weights)), bool)
        if self.validation_size:  # interpret's own bags would divide a subject
            rng, strata = np.random.default_rng(self.random_state), training.outcome.strata
            held[:] = [hold_out(training.subjects, strata, self.validation_size, rng) for _ in range(self.bags)]
        boosting = Boosting(
            max_rounds=self.rounds,
            smoothing_rounds=self.smoothing_rounds,
            learning_rate=self.learning_rate,
            max_leaves=self.max_leaves,
            min_samples_leaf=self.min_samples_leaf,
            reg_alpha=self.shrinkage * np.sqrt(len(weights)),
            early_stopping_rounds=self.early_stopping_rounds,
            monotone_constraints=direction.tolist() if self.monotone else None,
        )
        return boosting.run(bins, sizes, training.outcome.values, weights, held, self.random_state)


class EBM(Classifier, EBMLearner):
    """An Explainable Boosting Machine for two or more classes. `EBMLearner` describes its settings."""


class EBMRegressor(Regressor, EBMLearner):
    """An Explainable Boosting Machine for a number. `EBMLearner` describes its settings."""


def quantile_cuts(values: np.ndarray, bins: int, zero_bin: bool) -> np.ndarray:
    """For each row of terms x samples, cuts midway between the values on either side of each quantile.

    Tied cuts merge, and rows are padded with infinity.
    """
    ordered = np.sort(values, axis=1)
    above = np.clip(np.arange(1, bins) * values.shape[1] // bins, 1, values.shape[1] - 1)
    cuts = (ordered[:, above - 1].astype(np.float64) + ordered[:, above]) / 2
    if zero_bin:
        cuts = np.column_stack([np.full(len(values), DETECTED), np.where(ordered[:, above - 1] > 0, cuts, DETECTED)])
    distinct = (cuts > ordered[:, :1]) & (np.diff(cuts, axis=1, prepend=-1) > 0)
    return np.sort(np.where(distinct, cuts, np.inf), axis=1)
