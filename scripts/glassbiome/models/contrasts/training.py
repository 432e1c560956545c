"""From zero-free training sets to fitted contrast models: batching, the trial of interactions, and orientation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from glassbiome.data.folds import hold_out, most_folds
from glassbiome.data.metrics import concordance
from glassbiome.data.training import Fit
from glassbiome.models.contrasts.model import ContrastModel
from glassbiome.models.contrasts.network import Batch, Network, Networks, Recipe
from glassbiome.models.contrasts.parts import Parts

_TRIAL_SHARE = 0.25  # of the subjects, held out to judge the unanchored model
_TRIAL_SUBJECTS = 100  # of each class; with fewer, the held-out quarter could not show a gain
_TRIAL_PARTS = 96  # pairs of parts grow as the square, so the search for interactions keeps to the strongest


@dataclass(frozen=True)
class Trainer:
    """Trains any number of sets. Those of one padded shape share a batch."""

    recipe: Recipe
    balance_cohorts: bool
    device: str

    def fit(self, sets: Sequence[Parts]) -> list[Fit]:
        """One fit for each set."""
        shapes = defaultdict(list)
        for position, parts in enumerate(sets):
            if len(parts.columns) >= 2:
                shapes[self._shape(parts)].append(position)
        fits: dict[int, Fit] = {}
        for positions in shapes.values():
            fits.update(zip(positions, self._fit_batch([sets[position] for position in positions]), strict=True))
        return [fits.get(position) or _constant(parts) for position, parts in enumerate(sets)]

    def _shape(self, parts: Parts) -> tuple[int, int]:
        """Padding follows from a set's own size alone, so its batch cannot change its result."""
        rows, columns = parts.positive.shape
        return columns + -columns % 8, rows if self.recipe.batch_size else rows + -rows % 16

    def _fit_batch(self, sets: list[Parts]) -> list[Fit]:
        batch, centres = self._stack(sets)
        networks = Networks(batch, self.recipe).train()
        if self.recipe.self_explain and self.recipe.anchor:
            for position, network in self._try_interactions(sets, batch, networks).items():
                networks[position] = network
        inputs = (batch.inputs / batch.precisions.transpose(1, 2)).cpu().numpy()
        return [self._finish(*each) for each in zip(sets, networks, centres, inputs, strict=True)]

    def _stack(self, sets: list[Parts]) -> tuple[Batch, list[np.ndarray]]:
        width, height = self._shape(sets[0])
        inputs = np.zeros((len(sets), width, height), np.float32)
        precisions = np.zeros((len(sets), 1, width), np.float32)
        labels, weights = np.zeros((2, len(sets), 1, height), np.float32)
        centres = []
        for k, parts in enumerate(sets):
            logs = np.log(parts.positive)
            rows, columns = logs.shape
            centre, precision = np.zeros(columns, np.float32), np.ones(columns, np.float32)
            if self.recipe.start == "linear":
                centre = logs.mean(axis=0)
                logs -= centre
                spread = np.sqrt(np.einsum("ij,ij->j", logs, logs) / rows) + 1e-3
                # Halfway to unit variance: a part that hardly varies in training must not be blown up.
                precision = 1 / np.sqrt(spread * spread.mean())
            inputs[k, :columns, :rows] = (logs * precision).T
            precisions[k, 0, :columns] = precision
            labels[k, 0, :rows] = parts.training.outcome.values
            weights[k, 0, :rows] = parts.training.balancing_weights if self.balance_cohorts else 1
            centres.append(centre)
        sizes = np.array([len(parts.positive) for parts in sets], np.float32)[:, None, None]
        tensors = (torch.from_numpy(array).to(self.device) for array in (inputs, precisions, labels, weights, sizes))
        return Batch(*tensors), centres

    def _try_interactions(self, sets: list[Parts], batch: Batch, anchored: list[Network]) -> dict[int, Network]:
        """Unanchored networks, for the sets in which they prove themselves.

        The anchor makes each contrast predict on its own. That stops overfitting, but hides an interaction whose
        contrasts mean nothing alone. So a network without it is trained on three quarters of the subjects, and must
        beat the anchored one by a standard error on the last quarter, although the anchored one has seen them.
        """
        held = {}
        for position, parts in enumerate(sets):
            subjects, strata = parts.training.subjects, parts.training.outcome.strata
            if most_folds(subjects, strata) >= _TRIAL_SUBJECTS:
                rng = np.random.default_rng(self.recipe.random_state)
                held[position] = np.flatnonzero(hold_out(subjects, strata, _TRIAL_SHARE, rng))
        if not held:
            return {}
        free = replace(self.recipe, anchor=0)
        trial = _select(batch, list(held))
        for k, rows in enumerate(held.values()):
            trial.weights[k, 0, torch.from_numpy(rows)] = 0
        trial.sizes.copy_(trial.weights.sum(2, keepdim=True))
        winners = [
            position
            for (position, rows), network in zip(held.items(), Networks(trial, free).train(), strict=True)
            if _beats(network, anchored[position], sets[position], rows)
        ]
        return dict(zip(winners, Networks(_select(batch, winners), free).train(), strict=True)) if winners else {}

    def _finish(self, parts: Parts, network: Network, centre: np.ndarray, logs: np.ndarray) -> Fit:
        """Turn each contrast so that its mean weight is positive, and measure each part's relevance."""
        rows, columns = parts.positive.shape
        signs = np.where(network.weights[:, :rows].mean(axis=1) < 0, -1.0, 1.0)
        coefficients = np.zeros((len(signs), columns))
        coefficients[:, : network.coefficients.shape[1]] = network.coefficients[:, :columns] * signs[:, None]
        support = coefficients != 0
        if self.recipe.zero_sum_penalty is None:  # training left single precision's rounding in the sum
            sizes = np.maximum(support.sum(axis=1, keepdims=True), 1)
            coefficients -= support * coefficients.sum(axis=1, keepdims=True) / sizes
        model = ContrastModel(
            intercept=float(network.intercept),
            terms=[f"contrast {number}" for number in range(1, len(signs) + 1)],
            parts=parts.columns,
            zeros=parts.zeros,
            centre=centre.astype(np.float64),
            coefficients=coefficients,
            offsets=network.offsets * signs,
            inner=network.inner * signs,
            inner_bias=network.inner_bias,
            outer=network.outer * signs[:, None],
            outer_bias=network.outer_bias * signs,
        )
        used = np.flatnonzero(support.any(axis=0))
        slopes = (coefficients[:, used].T * signs).astype(np.float32) @ network.weights[:, :rows].astype(np.float32)
        deviations = logs[used, :rows] - logs[used, :rows].mean(axis=1, keepdims=True)
        return Fit(model, parts.columns[used], np.abs(slopes * deviations).mean(axis=1), np.sign(slopes.mean(axis=1)))


def _select(batch: Batch, models: list[int]) -> Batch:
    return Batch(
        batch.inputs[:, :_TRIAL_PARTS][models],
        batch.precisions[..., :_TRIAL_PARTS][models],
        batch.labels[models],
        batch.weights[models],
        batch.sizes[models],
    )


def _beats(challenger: Network, holder: Network, parts: Parts, rows: np.ndarray) -> bool:
    labels, cohorts = parts.training.outcome.values[rows] == 1, parts.training.cohorts[rows]
    new, old = (concordance((n.weights * n.values).sum(axis=0)[rows], labels, cohorts) for n in (challenger, holder))
    return bool(new > old + np.sqrt(old * (1 - old) / min(labels.sum(), (~labels).sum())))


def _constant(parts: Parts) -> Fit:
    """With fewer than two parts there is no contrast."""
    none, no_rows = np.zeros(0), np.zeros((0, len(parts.columns)))
    model = ContrastModel(
        parts.training.baseline, [], parts.columns, parts.zeros, np.zeros(len(parts.columns)),
        no_rows, none, np.zeros((0, 0)), none, np.zeros((0, 0)), none,
    )  # fmt: skip
    return Fit(model, np.zeros(0, int), none, none)
