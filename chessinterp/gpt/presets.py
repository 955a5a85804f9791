"""Sizes of model and how each is trained. This module loads quickly: no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

SHIPPED_CHECKPOINT = Path(__file__).parent / "data" / "small.safetensors"
SHIPPED_PROBES = SHIPPED_CHECKPOINT.with_name("small-probes.safetensors")

MAX_PLIES = 600  # the longest game that a model reads, and the longest that Lichess allows
TRAINING_PLIES = 256  # later moves are too rare to be worth their attention

PresetName = Literal["tiny", "small", "full"]


@dataclass(frozen=True)
class Architecture:
    layers: int
    width: int
    heads: int
    hidden: int  # width of the gated MLP


@dataclass(frozen=True)
class Recipe:
    """Training ends after `epochs` passes or `max_tokens` moves, whichever comes first."""

    architecture: Architecture
    epochs: int
    max_tokens: int
    batch_tokens: int  # moves in one batch, whose games are all of like length
    batches_per_step: int  # several, so that each step sees both short and long games
    matrix_rate: float = 0.02  # Muon, for the blocks' matrices
    table_rate: float = 0.006  # AdamW, for everything else
    seed: int = 0


PRESETS: dict[PresetName, Recipe] = {
    "tiny": Recipe(Architecture(2, 32, 2, 64), 2, 100_000, 512, 2),
    "small": Recipe(Architecture(6, 256, 8, 256), 4, 7_000_000, 2048, 3),
    "full": Recipe(Architecture(12, 768, 12, 2048), 4, 2_000_000_000, 4096, 4, 0.01, 0.003),
}
