"""Probes for the state of the game, at every layer, each beside its three controls."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import torch
from torch import Tensor

from chessinterp.gpt.inference import streams_at
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.probes.labels import MINE_THEIRS, SIDES, Labels
from chessinterp.gpt.probes.linear import Probe, Whitened
from chessinterp.gpt.probes.scoring import (
    Result,
    score_amounts,
    score_board,
    score_flags,
    side_by_side,
)
from chessinterp.gpt.replay import CONTENTS, replay
from chessinterp.gpt.tokens import Games
from chessinterp.progress import Progress

# Neighbouring positions are nearly the same, so twice the games at half the positions teach more.
TRAIN_SHARE = 0.5
SCORED_ROLES = ("validation", "test")
KEYS = ["probe", "target", "view", "measure"]


@dataclass(frozen=True)
class StateProbes:
    board: Probe
    flags: Probe
    amounts: Probe

    @classmethod
    def fit(cls, inputs: Whitened, labels: Labels) -> "StateProbes":
        board = inputs.classifier(labels.squares, CONTENTS)
        return cls(board, inputs.classifier(labels.flags, 2), inputs.ridge(labels.amounts))

    def score(self, stream: Tensor, labels: Labels) -> Iterator[Result]:
        flags = self.flags.scores(stream)
        yield from score_board(self.board.predict(stream).numpy(), labels)
        yield from score_flags((flags[:, 1] - flags[:, 0]).numpy(), labels)
        yield from score_amounts(self.amounts.scores(stream)[:, 0].numpy(), labels)


@dataclass(frozen=True)
class StateResults:
    table: pl.DataFrame
    boards: list[Probe]  # the trained model's mine/theirs board probe at each layer
    covariances: list[Tensor]  # of its stream at each layer


def probe_state(
    models: dict[str, ChessGPT], games: dict[str, Games], progress: Progress
) -> StateResults:
    """`models` holds "model" and "untrained"; `games` holds the three roles."""
    rows = {role: np.arange(len(games[role].tokens)) for role in games}
    kept = np.random.default_rng(0).permutation(rows["train"])
    rows["train"] = np.sort(kept[: max(1, round(TRAIN_SHARE * len(kept)))])
    boards = {role: replay(games[role])[rows[role]] for role in games}
    views = [{role: Labels.of(boards[role], view) for role in games} for view in SIDES]
    layers = models["model"].size.layers + 1
    frames, kept_probes, covariances = [], [], []
    for number, (subject, model) in enumerate(models.items()):
        streams = {role: streams_at(model, games[role], rows[role]) for role in games}
        for layer in range(layers):
            at_layer = {role: stream[layer].float() for role, stream in streams.items()}
            inputs = Whitened(at_layer["train"])
            for labels in views:
                probes = StateProbes.fit(inputs, labels["train"])
                frames += _scored(probes, at_layer, labels, subject, layer)
                if subject == "model":
                    control = StateProbes.fit(inputs, labels["train"].shuffled())
                    frames += _scored(control, at_layer, labels, "shuffled", layer)
                    if labels["train"].view == MINE_THEIRS:
                        kept_probes.append(probes.board)
                        covariances.append(inputs.covariance)
            progress(number * layers + layer + 1, len(models) * layers)
    frames += [frame for labels in views for frame in _majority(labels, layers)]
    return StateResults(side_by_side(pl.concat(frames), KEYS), kept_probes, covariances)


def _scored(
    probes: StateProbes,
    streams: dict[str, Tensor],
    labels: dict[str, Labels],
    subject: str,
    layer: int,
) -> list[pl.DataFrame]:
    frames = []
    for role in SCORED_ROLES if subject in ("model", "untrained") else ("test",):
        results = [
            (*row[:-1], float(row.score)) for row in probes.score(streams[role], labels[role])
        ]
        tags = {"view": labels[role].view, "subject": subject, "role": role, "layer": layer}
        frame = pl.DataFrame(results, list(Result._fields), orient="row")
        frames.append(frame.with_columns(**{name: pl.lit(tag) for name, tag in tags.items()}))
    return frames


def _majority(labels: dict[str, Labels], layers: int) -> list[pl.DataFrame]:
    """The commonest training answer for each target, and the mean of each amount."""
    train = labels["train"]
    mean = train.amounts.mean(0, keepdim=True)
    probes = StateProbes(
        Probe.majority(train.squares, CONTENTS),
        Probe.majority(train.flags, 2),
        Probe(torch.zeros(1, *mean.shape), mean),
    )
    nothing = {"test": torch.zeros(len(labels["test"].squares), 1)}
    (frame,) = _scored(probes, nothing, labels, "majority", 0)
    return [frame.with_columns(layer=pl.lit(layer)) for layer in range(layers)]
