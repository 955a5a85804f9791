"""The fitted probes that interventions and the workbench use, and their file."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from chessinterp.arrays import Array, Bools
from chessinterp.gpt.checkpoint import read_tensors, write_tensors
from chessinterp.gpt.probes.labels import as_mover_sees
from chessinterp.gpt.probes.linear import Probe

_KIND = "set of probes"


@dataclass(frozen=True)
class Tactic:
    layer: int
    step: Tensor  # [width]: how the stream shifts as the probe's score rises by one deviation


@dataclass(frozen=True)
class ProbeKit:
    boards: list[Probe]  # the mine/theirs board probe of each layer; 0 is the embedding
    covariances: list[Tensor]  # of each layer's stream, [width, width]
    best_layer: int  # for the board, on validation games
    tactics: dict[str, Tactic]

    def believed(self, layer: int, stream: Tensor, black_to_move: Bools) -> Array:
        """The contents [n, 64] of the real board, as read from one layer's stream."""
        return as_mover_sees(self.boards[layer].predict(stream).numpy(), black_to_move)


def write_kit(kit: ProbeKit, path: Path) -> None:
    tensors = {
        "weights": torch.stack([probe.weight for probe in kit.boards]).half(),
        "biases": torch.stack([probe.bias for probe in kit.boards]),
        "covariances": torch.stack(kit.covariances),
        **{f"tactic.{theme}": tactic.step for theme, tactic in kit.tactics.items()},
    }
    layers = {theme: tactic.layer for theme, tactic in kit.tactics.items()}
    write_tensors(path, _KIND, {"best_layer": kit.best_layer, "tactics": layers}, tensors)


def read_kit(path: Path) -> ProbeKit:
    with read_tensors(path, _KIND) as (header, tensors):
        boards = list(map(Probe, tensors["weights"].float(), tensors["biases"]))
        tactics = {
            theme: Tactic(layer, tensors[f"tactic.{theme}"])
            for theme, layer in header["tactics"].items()
        }
        return ProbeKit(boards, list(tensors["covariances"]), header["best_layer"], tactics)
