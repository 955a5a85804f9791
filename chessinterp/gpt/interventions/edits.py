"""Changing the residual stream along the directions of probes, and the controls for doing so."""

from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor

from chessinterp.gpt.probes.kit import ProbeKit, Tactic

Direction = Literal["weights", "pattern"]
SOLVER_FLOOR = 1e-4


@dataclass(frozen=True)
class Dose:
    """`weights` moves along the probe's own weights: the shortest way to change what it reads.
    `pattern` multiplies them by the stream's covariance: the way the stream moves in real games.
    """

    direction: Direction
    strength: float  # the log-odds by which the probe must prefer the new content to the old
    last_layer: int  # the blocks from the first to this one are edited


@dataclass(frozen=True)
class Changes:
    """Squares whose content changes, as the mover sees them; each [positions, changes]."""

    squares: Tensor
    before: Tensor
    after: Tensor


@dataclass
class BoardEdit:
    """At each layer, the least shift that makes its probe read the changes."""

    kit: ProbeKit
    changes: Changes
    dose: Dose
    sizes: dict[int, Tensor] = field(default_factory=dict)  # of the shifts made, by layer

    def __call__(self, layer: int, stream: Tensor) -> Tensor:
        if not 1 <= layer <= self.dose.last_layer:
            return stream
        probe, changes = self.kit.boards[layer], self.changes
        old, new = (changes.before, changes.squares), (changes.after, changes.squares)
        weights = (probe.weight[:, *new] - probe.weight[:, *old]).movedim(0, -1)  # [n, k, width]
        margins = (weights @ stream[..., None])[..., 0] + probe.bias[new] - probe.bias[old]
        patterned = self.dose.direction == "pattern"
        directions = weights @ self.kit.covariances[layer] if patterned else weights
        overlaps = weights @ directions.mT + SOLVER_FLOOR * torch.eye(weights.shape[1])
        amounts = torch.linalg.solve(overlaps, (self.dose.strength - margins).clamp(min=0))
        shift = (amounts[..., None] * directions).sum(1)
        self.sizes[layer] = shift.norm(dim=1, keepdim=True)
        return stream + shift


@dataclass
class TacticEdit:
    tactic: Tactic
    strength: float  # in standard deviations of the probe's score over puzzles
    sizes: dict[int, Tensor] = field(default_factory=dict)

    def __call__(self, layer: int, stream: Tensor) -> Tensor:
        if layer != self.tactic.layer:
            return stream
        shift = self.strength * self.tactic.step
        self.sizes[layer] = shift.norm()
        return stream + shift


@dataclass(frozen=True)
class RandomEdit:
    """Shifts as long as those of another edit, in a direction drawn for each position and layer.

    With `covariances` the directions follow the stream's own spread, which disturbs it more.
    """

    sizes: dict[int, Tensor]
    generator: torch.Generator
    covariances: list[Tensor] | None = None

    def __call__(self, layer: int, stream: Tensor) -> Tensor:
        if layer not in self.sizes:
            return stream
        noise = torch.randn(stream.shape, generator=self.generator)
        if self.covariances is not None:
            variances, axes = torch.linalg.eigh(self.covariances[layer])
            noise = (noise * variances.clamp(min=0).sqrt()) @ axes.T
        return stream + self.sizes[layer] * torch.nn.functional.normalize(noise)


def controls(
    sizes: dict[int, Tensor], kit: ProbeKit, generator: torch.Generator
) -> dict[str, RandomEdit]:
    return {
        "none": RandomEdit({}, generator),
        "random": RandomEdit(sizes, generator),
        "random_shaped": RandomEdit(sizes, generator, kit.covariances),
    }
