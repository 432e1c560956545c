"""Training the network that gives each patient their own weights for contrasts that are already fitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from glassbiome.models.contrasts.drafts import Draft
from glassbiome.models.contrasts.linear import LinearStart
from glassbiome.models.contrasts.network import Adam, Batch, personal_weights, stack, training_on
from glassbiome.models.contrasts.settings import Settings

_BETAS = (0.8, 0.99)  # a short run needs a short memory


def train_weights(starts: Sequence[LinearStart], shape: tuple[int, int], settings: Settings) -> list[Draft]:
    """Train from the fixed weights, for starts whose contrasts x rows are padded to `shape`."""
    drafts, (contrasts, rows) = [start.draft for start in starts], shape
    rng = np.random.default_rng(settings.random_state)
    inner, product = _first_layers(contrasts, settings.hidden_units, rng)
    with training_on(settings) as device:
        batch = Batch(
            stack([start.values.T for start in starts], device, shape),
            stack([d.cohorts.outcome.values / d.parts.training.outcome.scale for d in drafts], device, (1, rows)),
            stack([start.offsets for start in starts], device, (1, rows)),
            stack([draft.cohorts.shares for draft in drafts], device, (1, rows)),
        )
        parameters = {
            "inner": stack([inner] * len(starts), device),
            "inner_bias": batch.inputs.new_zeros((len(starts), len(inner), 1)),
            "outer": stack([start.interaction * product for start in starts], device),
            "outer_bias": stack([draft.outer_bias[:, None] for draft in drafts], device),
            "intercept": batch.inputs.new_zeros((len(starts), 1, 1)),
        }
        initial = {name: tensor.clone() for name, tensor in parameters.items() if name != "intercept"}
        # Divided by the samples, the penalty is a prior around the start, which more data overrule.
        # The network multiplies contrasts with each other, so only the square of what replicates of them counts.
        evidence = [start.draft.parts.samples * start.replicated**2 for start in starts]
        prior = stack([np.array(settings.head_l2 / each) for each in evidence], device)
        optimiser = Adam(list(parameters.values()), settings.learning_rate, _BETAS)
        for _ in range(settings.epochs):
            for some in batch.minibatches(settings.batch_size, rng):
                products = personal_weights(parameters, some.inputs) * some.inputs
                scores = products.sum(1, keepdim=True) + parameters["intercept"]
                changes = torch.cat([(parameters[name] - first).flatten(1) for name, first in initial.items()], dim=1)
                misfit = some.misfit(scores, drafts[0].cohorts.outcome.link, settings.loss)
                optimiser.step(misfit + (prior[:, 0] * changes.square()).sum())
    trained = {name: tensor.detach().cpu().double().numpy() for name, tensor in parameters.items()}
    return [
        replace(
            draft,
            inner=trained["inner"][at],
            inner_bias=trained["inner_bias"][at, :, 0],
            outer=trained["outer"][at],
            outer_bias=trained["outer_bias"][at, :, 0],
        )
        for at, draft in enumerate(drafts)
    ]


def _first_layers(contrasts: int, hidden: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The hidden layer to start from, and the output layer under which the score is the last two contrasts' product.

    Two hidden units respond to each contrast, one when it is high and one when it is low, so their difference is the
    contrast itself. Further units respond to random mixtures.
    """
    paired = np.kron(np.eye(contrasts)[::-1], [[1], [-1]])[:hidden]
    mixtures = rng.normal(0, contrasts**-0.5, (hidden - len(paired), contrasts))
    product = np.zeros((contrasts, hidden))
    product[-2:, : len(paired)] = paired.T[[-1, -2]] / 2  # each of the two is weighted by half the other's value
    return np.vstack([paired, mixtures]), product
