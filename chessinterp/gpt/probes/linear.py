"""Linear probes, many targets at once: softmax classifiers and ridge regression."""

from dataclasses import dataclass

import torch
from torch import Tensor

VARIANCE_FLOOR = 1e-4  # of the mean variance: keeps whitening from magnifying rounding noise
BATCH_SIZE = 1024
EPOCHS = 3
MIN_STEPS = 40
LEARNING_RATE = 0.1
UNSEEN_COUNT = 0.5  # keeps the log-frequency of an unseen class finite


@dataclass(frozen=True)
class Probe:
    """An affine map from the residual stream to `classes` scores for each of `targets`."""

    weight: Tensor  # [width, classes, targets]; a regression has one class
    bias: Tensor  # [classes, targets]

    @classmethod
    def majority(cls, labels: Tensor, classes: int) -> "Probe":
        """Each class's frequency, whatever the input, which must be one column wide."""
        seen = torch.stack([(labels == label).sum(0) for label in range(classes)]) + UNSEEN_COUNT
        return cls(torch.zeros(1, *seen.shape), (seen / len(labels)).log())

    def scores(self, residuals: Tensor) -> Tensor:
        """[n, classes, targets]."""
        flat = torch.addmm(self.bias.flatten(), residuals.float(), self.weight.flatten(1))
        return flat.view(-1, *self.bias.shape)

    def predict(self, residuals: Tensor) -> Tensor:
        """The likeliest class of each target, int8[n, targets]."""
        parts = torch.split(residuals, BATCH_SIZE)
        return torch.cat([self.scores(part).max(1).indices.to(torch.int8) for part in parts])


class Whitened:
    """Training inputs with unit covariance, on which gradient descent needs few steps.

    Whitening is affine, so it is folded back into each probe, which stays linear in the stream.
    """

    def __init__(self, residuals: Tensor, floor: float = VARIANCE_FLOOR) -> None:
        self.mean = residuals.float().mean(0)
        centred = residuals.float() - self.mean
        self.covariance = centred.T @ centred / len(centred)
        variances, axes = torch.linalg.eigh(self.covariance.double())
        least = floor * variances.mean() + torch.finfo(torch.float32).eps
        self.rotation = (axes / (variances + least).sqrt()).float()
        self.inputs = centred @ self.rotation

    def classifier(self, labels: Tensor, classes: int) -> Probe:
        """One softmax per column of `labels` (integers, [n, targets]), fitted with Adam."""
        count, targets = labels.shape
        bias = Probe.majority(labels, classes).bias.flatten()
        weight = torch.zeros(self.inputs.shape[1], classes * targets)
        optimizer = torch.optim.Adam([weight, bias], betas=(0.8, 0.98), fused=True)
        steps = max(MIN_STEPS, EPOCHS * count // BATCH_SIZE)
        generator = torch.Generator().manual_seed(0)
        passes = range(-(-steps * BATCH_SIZE // count) if count > BATCH_SIZE else steps)
        order = torch.cat([torch.randperm(count, generator=generator) for _ in passes])
        for step, rows in enumerate(torch.split(order, min(BATCH_SIZE, count))[:steps]):
            inputs, truth = self.inputs[rows], labels[rows].long().unsqueeze(1)
            # The gradient of cross-entropy by hand, which saves autograd's copies of the scores.
            errors = torch.addmm(bias, inputs, weight).view(-1, classes, targets).softmax(1)
            errors = errors.scatter_add_(1, truth, -torch.ones(truth.shape)).flatten(1)
            weight.grad, bias.grad = inputs.T @ errors, errors.sum(0)
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / steps)
            optimizer.step()
        return self._unwhitened(weight, bias, classes)

    def ridge(self, values: Tensor) -> Probe:
        """One regression per column of `values` ([n, targets]). The floor is its penalty."""
        values = values.float()
        weight = self.inputs.T @ (values - values.mean(0)) / len(values)
        return self._unwhitened(weight, values.mean(0), 1)

    def _unwhitened(self, weight: Tensor, bias: Tensor, classes: int) -> Probe:
        weight = self.rotation @ weight
        bias = bias - self.mean @ weight
        return Probe(weight.reshape(len(weight), classes, -1), bias.view(classes, -1))
