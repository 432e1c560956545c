"""Calls to interpret's booster, on values that are already binned.

`ExplainableBoostingClassifier.fit` spends two thirds of a short fit checking, binning and summarising each feature
again, so this calls the routine beneath it. That routine is private: interpret's version is pinned, and a test
holds the result to that of the public class.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from interpret import develop
from interpret.glassbox import ExplainableBoostingClassifier
from interpret.glassbox._ebm._boost import boost
from interpret.utils._native import Native

from glassbiome.models.shapes.model import ShapeModel

_PUBLIC_DEFAULTS = ExplainableBoostingClassifier().get_params()
_AS_PUBLIC = ("min_hessian", "reg_lambda", "max_delta_step", "gain_scale", "min_cat_samples", "cat_smooth", "missing")


@dataclass(frozen=True)
class Boosting:
    """Cyclic boosting without interactions. The fields are interpret's own parameters."""

    max_rounds: int
    smoothing_rounds: int
    learning_rate: float
    max_leaves: int
    min_samples_leaf: int
    reg_alpha: float
    early_stopping_rounds: int
    monotone_constraints: Sequence[int] | None

    def run(
        self, bins: np.ndarray, sizes: np.ndarray, labels: np.ndarray, weights: np.ndarray, held: np.ndarray, seed: int
    ) -> tuple[float, np.ndarray]:
        """The intercept, and every term's steps end to end, averaged over the bags.

        `bins` is terms x rows, from 0 to each term's size. `held` is bags x rows: True for a row to stop on.
        """
        native = Native.get_native_singleton()
        dataset = _dataset(native, bins, sizes, labels, weights)
        streams = native.branch_rng(native.create_rng(seed))
        intercepts, steps = [], []
        for number, stopping in enumerate(held):
            rng = native.branch_rng(streams)
            native.generate_seed(rng)  # as the public class does, so that both draw the same cuts
            share = np.average(labels[~stopping], weights=weights[~stopping])
            error, intercept, scores, _, _ = boost(
                **vars(self) | {"early_stopping_rounds": self.early_stopping_rounds * bool(stopping.any())},
                **{name: _PUBLIC_DEFAULTS[name] for name in (*_AS_PUBLIC, "early_stopping_tolerance")},
                **dict.fromkeys(
                    ("shm_name", "callback", "init_scores", "noise_scale", "bin_weights", "experimental_params")
                ),
                dataset=dataset,
                bag_idx=number,
                bag=np.where(stopping, -1, 1).astype(np.int8),
                rng=rng,
                term_features=[(term,) for term in range(len(bins))],
                intercept=np.log([share / (1 - share)]),
                intercept_rounds=0,
                intercept_learning_rate=0,
                n_inner_bags=0,
                greedy_ratio=0,
                cyclic_progress=1,
                nominal_smoothing=False,
                objective="log_loss",
                term_boost_flags=Native.TermBoostFlags_Default,
                create_booster_flags=Native.CreateBoosterFlags_Default,
                acceleration=develop.get_option("acceleration"),
                develop_options=develop._develop_options,
            )
            if error:
                raise error
            intercepts.append(intercept[0])
            steps.append(np.concatenate([term[1:-1] for term in scores]))  # the ends are for missing and unseen values
        trained = ~held @ weights
        return float(np.average(intercepts, weights=trained)), np.average(steps, axis=0, weights=trained)


def _dataset(
    native: Native, bins: np.ndarray, sizes: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """interpret's packed form. It adds two bins to each term, for missing and for unseen values."""
    features = [
        (size + 2, False, False, False, row)
        for size, row in zip(sizes.tolist(), np.ascontiguousarray(bins, np.int64) + 1, strict=True)
    ]
    targets = labels.astype(np.int64)
    length = native.measure_dataset_header(len(features), 1, 1) + sum(
        native.measure_feature(*each) for each in features
    )
    dataset = np.empty(
        length + native.measure_weight(weights) + native.measure_classification_target(2, targets), np.ubyte
    )
    native.fill_dataset_header(len(features), 1, 1, dataset)
    for feature in features:
        native.fill_feature(*feature, dataset)
    native.fill_weight(weights, dataset)
    native.fill_classification_target(2, targets, dataset)
    return dataset


def as_interpret_model(
    model: ShapeModel, counts: Sequence[np.ndarray], bounds: np.ndarray
) -> ExplainableBoostingClassifier:
    """The model as interpret's class. `counts` are the training rows in each step, `bounds` each term's range."""
    ebm = ExplainableBoostingClassifier(interactions=0)
    scores = [np.pad(steps, 1) for steps in model.steps]
    vars(ebm).update(
        has_fitted_=True,
        classes_=np.array([False, True]),
        link_="logit",
        link_param_=np.nan,
        n_features_in_=len(model.terms),
        feature_names_in_=list(model.terms),
        feature_types_in_=["continuous"] * len(model.terms),
        feature_bounds_=bounds,
        bins_=[[cuts] for cuts in model.cuts],
        bin_weights_=[np.pad(each.astype(np.float64), 1) for each in counts],
        term_features_=[(term,) for term in range(len(model.terms))],
        term_names_=list(model.terms),
        term_scores_=scores,
        standard_deviations_=[np.zeros_like(each) for each in scores],
        intercept_=np.array([model.intercept]),
    )
    return ebm
