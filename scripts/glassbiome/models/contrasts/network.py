"""Many DeepCoDA networks of one shape, trained as one tensor program.

Tensors are models x ... x samples. The loss is a sum over models and Adam works element by element, so no
model feels the others in its batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.optim.adam import adam  # the functional form; the class imports the compiler, which takes seconds

_DEALT_SHARE = 0.4  # of the parts, that each contrast starts on
_PRUNING = np.linspace(0.2, 0.7, 4)  # when parts are dropped, as shares of the training
_HEAD_SPEED = 3  # the head has to catch an interaction before the penalty erases the contrasts that carry it


@dataclass(frozen=True)
class Recipe:
    """How to train. `DeepCoDA` describes each setting."""

    n_contrasts: int
    max_parts: int | None
    self_explain: bool
    hidden_units: int
    start: str
    anchor: float
    zero_sum_penalty: float | None
    l1: float
    l2: float
    head_l2: float
    loss: str
    epochs: int
    batch_size: int | None
    learning_rate: float
    random_state: int


@dataclass(frozen=True)
class Batch:
    """Training sets, padded with rows of weight zero and parts of precision zero."""

    inputs: Tensor  # models x parts x samples
    precisions: Tensor  # models x 1 x parts: what each part's log was multiplied by
    labels: Tensor  # models x 1 x samples
    weights: Tensor  # models x 1 x samples, averaging 1 over a model's own rows
    sizes: Tensor  # models x 1 x 1: how many rows those are


@dataclass(frozen=True)
class Network:
    """One trained network, named as in `ContrastModel`, and what it gives for the batch's samples."""

    coefficients: np.ndarray
    offsets: np.ndarray
    inner: np.ndarray
    inner_bias: np.ndarray
    outer: np.ndarray
    outer_bias: np.ndarray
    intercept: float
    values: np.ndarray  # contrasts x samples
    weights: np.ndarray  # contrasts x samples


class Networks:
    """The parameters of a batch of networks. Every network draws the same random numbers."""

    def __init__(self, batch: Batch, recipe: Recipe) -> None:
        self.batch, self.recipe = batch, recipe
        self._rng = np.random.default_rng(recipe.random_state)
        self._parameters: dict[str, Tensor] = {}
        self.support = batch.precisions.ne(0).float().expand(-1, recipe.n_contrasts, -1)
        hidden = recipe.hidden_units if recipe.self_explain else 0
        (self._start_linear if recipe.start == "linear" else self._start_glorot)(recipe.n_contrasts, hidden)

    def train(self) -> list[Network]:
        """Minimise the penalised loss with Adam, pruning on the way."""
        recipe, linear = self.recipe, self.recipe.start == "linear"
        trained = {name: tensor for name, tensor in self._parameters.items() if tensor.requires_grad}
        moments: dict[str, tuple[list, list, list, list]] = {
            name: ([torch.zeros_like(tensor)], [torch.zeros_like(tensor)], [], [tensor.new_zeros(())])
            for name, tensor in trained.items()
        }
        beta1, beta2 = (0.8, 0.99) if linear else (0.9, 0.999)  # a short run needs a short memory
        pruning = {int(share * recipe.epochs): left for left, share in enumerate(_PRUNING[::-1])}
        for epoch in range(recipe.epochs):
            if recipe.max_parts and epoch in pruning:
                self._prune(recipe.max_parts, pruning[epoch] / len(_PRUNING))
            for inputs, labels, weights, sizes in self._minibatches():
                loss = self._loss(inputs, labels, weights / sizes, epoch / recipe.epochs)
                gradients = torch.autograd.grad(loss, list(trained.values()))
                with torch.no_grad():
                    for (name, tensor), gradient in zip(trained.items(), gradients, strict=True):
                        rate = recipe.learning_rate * (
                            _HEAD_SPEED if linear and name.startswith(("inner", "outer")) else 1
                        )
                        adam(
                            [tensor], [gradient.contiguous()], *moments[name], fused=True, amsgrad=False, lr=rate,
                            beta1=beta1, beta2=beta2, weight_decay=0, eps=1e-7, maximize=False,
                        )  # fmt: skip
        if recipe.max_parts:
            self._prune(recipe.max_parts, 0)
        return self._export()

    def _export(self) -> list[Network]:
        with torch.no_grad():
            p, coefficients = self._parameters, self._coefficients()
            values, own = self._forward(coefficients, self.batch.inputs)
            tensors = {
                "coefficients": coefficients * self.batch.precisions,
                "offsets": p["offsets"][..., 0],
                "inner": p["inner"],
                "inner_bias": p["inner_bias"][..., 0],
                "outer": p["outer"] * p["scale"],
                "outer_bias": (p["outer_bias"] * p["scale"])[..., 0],
                "intercept": p["intercept"][:, 0, 0],
                "values": values,
                "weights": (own * p["scale"]).expand_as(values),
            }
            arrays = {name: tensor.cpu().double().numpy() for name, tensor in tensors.items()}
        return [Network(**{name: array[k] for name, array in arrays.items()}) for k in range(len(values))]

    def _add(self, name: str, values: np.ndarray | Tensor, trained: bool = True) -> None:
        tensor = self._tensor(values)
        self._parameters[name] = tensor.expand(len(self.support), *tensor.shape[-2:]).clone().requires_grad_(trained)

    def _tensor(self, values: np.ndarray | Tensor) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.batch.inputs.device)

    def _start_linear(self, contrasts: int, hidden: int) -> None:
        """Every weight starts at 1, so training starts from the linear model.

        The parts, which come strongest first, are dealt round the contrasts, so that the contrasts differ
        and each holds some strong parts.
        """
        parts = self.support.shape[2]
        dealt = (np.arange(parts) - np.arange(contrasts)[:, None]) % contrasts < max(1, round(_DEALT_SHARE * contrasts))
        priority = self._tensor(1 + dealt + self._rng.random(dealt.shape) / 2) * self.support
        self.support = ((priority >= 2) | (priority >= priority.topk(2).values[..., 1:])) * self.support
        nudge = self._tensor(self._rng.normal(0, 0.3, dealt.shape))  # at zero, an interaction has no gradient
        self._add("raw", nudge / self.support.sum(2, keepdim=True).sqrt())
        self._add("offsets", np.zeros((contrasts, 1)), trained=False)
        self._add("inner", self._rng.normal(0, sqrt(1 / contrasts), (hidden, contrasts)), trained=hidden > 0)
        self._add("inner_bias", np.zeros((hidden, 1)), trained=hidden > 0)
        self._add("outer", np.zeros((contrasts, hidden)), trained=hidden > 0)
        self._add("outer_bias", np.ones((contrasts, 1)), trained=False)
        self._add("scale", np.ones((1, 1)), trained=False)
        self._add(
            "intercept", ((self.batch.labels * self.batch.weights).sum(2, keepdim=True) / self.batch.sizes).logit()
        )

    def _start_glorot(self, contrasts: int, hidden: int) -> None:
        """As Keras starts the authors' network, in which each contrast is a layer of its own."""

        def glorot(rows: int, columns: int) -> np.ndarray:
            return self._rng.uniform(-1, 1, (rows, columns)) * sqrt(6 / (rows + columns))

        uniform = self._tensor(self._rng.uniform(-1, 1, self.support.shape[1:]))
        self._add("raw", uniform * (6 / (self.support.sum(2, keepdim=True) + 1)).sqrt())
        self._add("offsets", np.zeros((contrasts, 1)))
        self._add("inner", glorot(hidden, contrasts), trained=hidden > 0)
        self._add("inner_bias", np.zeros((hidden, 1)), trained=hidden > 0)
        self._add("outer", glorot(contrasts, hidden), trained=hidden > 0)
        self._add("outer_bias", np.zeros((contrasts, 1)) if hidden else glorot(contrasts, 1))
        self._add("scale", glorot(1, 1) if hidden else np.ones((1, 1)), trained=hidden > 0)
        self._add("intercept", np.zeros((1, 1)))

    def _coefficients(self) -> Tensor:
        """The coefficients of the inputs. Unless a penalty stands in for it, those of the logs sum to zero."""
        raw = self._parameters["raw"] * self.support
        if self.recipe.zero_sum_penalty is not None:
            return raw
        normal = self.batch.precisions * self.support
        return raw - normal * ((raw * normal).sum(2, keepdim=True) / (normal * normal).sum(2, keepdim=True))

    def _prune(self, target: int, remaining: float) -> None:
        """Keep each contrast's largest coefficients: `target` of them once none of the way is `remaining`."""
        with torch.no_grad():
            coefficients = self._coefficients()
            self._parameters["raw"].copy_(coefficients)
            parts = self.support.shape[2]
            keep = ceil(target * max(1, _DEALT_SHARE * parts / target) ** remaining)
            largest = (coefficients.abs() + self.support).topk(min(keep, parts)).indices
            self.support = self.support * torch.zeros_like(coefficients).scatter_(2, largest, 1)

    def _minibatches(self) -> Iterator[tuple[Tensor, Tensor, Tensor, Tensor | int]]:
        batch = self.batch
        if self.recipe.batch_size is None:
            yield batch.inputs, batch.labels, batch.weights, batch.sizes
            return
        order = torch.as_tensor(self._rng.permutation(batch.inputs.shape[2]), device=batch.inputs.device)
        for rows in order.split(self.recipe.batch_size):
            inputs = self._inputs_by_row.index_select(1, rows).transpose(1, 2)
            yield inputs, batch.labels[..., rows], batch.weights[..., rows], len(rows)

    @cached_property
    def _inputs_by_row(self) -> Tensor:
        return self.batch.inputs.transpose(1, 2).contiguous()

    def _forward(self, coefficients: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The contrasts' values, and each sample's own weights for them."""
        p = self._parameters
        values = torch.baddbmm(p["offsets"], coefficients, inputs)
        if not self.recipe.self_explain:
            return values, p["outer_bias"]
        hidden = torch.baddbmm(p["inner_bias"], p["inner"], values).relu_()
        return values, torch.baddbmm(p["outer_bias"], p["outer"], hidden)

    def _loss(self, inputs: Tensor, labels: Tensor, weights: Tensor, progress: float) -> Tensor:
        recipe, p = self.recipe, self._parameters
        coefficients = self._coefficients()
        values, own = self._forward(coefficients, inputs)
        log_odds = (own * values).sum(1, keepdim=True) * p["scale"] + p["intercept"]
        loss = self._misfit(log_odds, labels, weights * (1 - recipe.anchor))
        if recipe.anchor:
            alone = values * recipe.n_contrasts + p["intercept"]
            loss = loss + self._misfit(alone, labels, weights * (recipe.anchor / recipe.n_contrasts))
        if recipe.l2 or recipe.head_l2:
            # Divided by the rows, these are fixed priors, which more data overrule. They fade in over the first
            # half, so that an interaction can be found before it has to pay its way.
            squares = recipe.l2 * coefficients.square().sum((1, 2)) + recipe.head_l2 * p["outer"].square().sum((1, 2))
            loss = loss + (squares / self.batch.sizes[:, 0, 0]).sum() * min(1, 2 * progress) ** 2
        if recipe.l1:
            loss = loss + recipe.l1 * coefficients.abs().sum()
        if recipe.zero_sum_penalty:
            loss = loss + recipe.zero_sum_penalty * (coefficients * self.batch.precisions).sum(2).square().sum()
        return loss

    def _misfit(self, log_odds: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
        if self.recipe.loss == "squared_error":
            return ((log_odds.sigmoid() - labels).square() * weights).sum()
        return binary_cross_entropy_with_logits(log_odds, labels.expand_as(log_odds), weights, reduction="sum")
