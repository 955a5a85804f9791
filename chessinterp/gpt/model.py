"""ChessGPT: a decoder-only transformer that reads moves and predicts the next one.

Each move is read and predicted as its player sees it, with the ranks flipped for Black, so both
colours share what is learnt. The model is given no board, no piece and no rule of legality.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache

import chess
import torch
from torch import Tensor, nn
from torch.nn import functional

from chessinterp.gpt.presets import TRAINING_PLIES, Architecture
from chessinterp.gpt.tokens import MOVE_COUNT, MOVES, reflected

CLOCK_WAVES = 8  # cosines of the ply, which tell the phase of the game
BIAS_GAIN = 5.0  # lets the few attention-bias parameters move faster than the tables
LOGIT_GAIN = 4.0
IGNORED = -1  # a target that is padding

# Called with a layer's number (0 is the embedding) and its stream, [n, width]; returns the stream.
Edit = Callable[[int, Tensor], Tensor]


def norm(x: Tensor) -> Tensor:
    return functional.rms_norm(x, x.shape[-1:], eps=1e-6)


def _parts(move: chess.Move) -> list[Hashable]:
    """What the name of a move says about it, whatever the position."""
    origin, target = move.from_square, move.to_square
    files, ranks = target % 8 - origin % 8, target // 8 - origin // 8
    line = "straight" if files * ranks == 0 else "diagonal" if abs(files) == abs(ranks) else "jump"
    crossed = chess.SquareSet(chess.between(origin, target))
    return [
        *(("from", origin), ("to", target), ("from", origin, line), ("to", target, line)),
        *(("step", files, ranks), ("promotion", move.promotion)),
        *(("over", square) for square in crossed),
    ]


@cache
def _part_indices() -> Tensor:
    """[tokens, most parts], padded with 0. START, the last token, has no parts."""
    numbers: dict[Hashable, int] = {}
    rows = [[numbers.setdefault(part, len(numbers) + 1) for part in _parts(m)] for m in MOVES]
    most = max(map(len, rows))
    return torch.tensor([row + [0] * (most - len(row)) for row in [*rows, []]])


class MoveTable(nn.Module):
    """A vector per token: its own, plus one for each of its parts, which rare moves share."""

    indices: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("indices", _part_indices().clone(), persistent=False)
        self.own = nn.Parameter(0.02 * torch.randn(len(self.indices), width))
        self.parts = nn.Parameter(0.1 * torch.randn(int(self.indices.max()) + 1, width))

    def forward(self) -> Tensor:
        shared = functional.embedding_bag(self.indices, self.parts, mode="sum", padding_idx=0)
        return self.own + shared


@dataclass
class Memory:
    """One layer's keys and values, each [games, heads, places, head width]."""

    keys: Tensor
    values: Tensor


class Block(nn.Module):
    def __init__(self, size: Architecture) -> None:
        super().__init__()
        self.heads = size.heads
        self.query, self.key, self.value, self.attention_out = (
            nn.Linear(size.width, size.width, bias=False) for _ in range(4)
        )
        self.mlp_gate = nn.Linear(size.width, size.hidden, bias=False)
        self.mlp_in = nn.Linear(size.width, size.hidden, bias=False)
        self.mlp_out = nn.Linear(size.hidden, size.width, bias=False)
        self.head_gate = nn.Parameter(torch.zeros(size.heads, size.width))
        self.sharpness = nn.Parameter(torch.ones(size.heads, 1, 1))
        # Each head learns how fast it forgets, whose moves it prefers, and how much it rests on
        # START. This is all that attention knows about order.
        self.log_decay = nn.Parameter(torch.linspace(-1, -5, size.heads).view(-1, 1, 1) / BIAS_GAIN)
        self.side = nn.Parameter((torch.arange(size.heads) % 2 * 2 - 1).view(-1, 1, 1) / BIAS_GAIN)
        self.rest = nn.Parameter(torch.zeros(size.heads, 1, 1))

    def _bias(self, places: Tensor, length: int) -> Tensor:
        """[games or 1, heads, queries, length] for queries at `places`, [games or 1, queries]."""
        earlier = torch.arange(length, device=places.device)
        distance = places[:, None, :, None] - earlier
        bias = BIAS_GAIN * self.side * (distance % 2 * 2 - 1)
        bias = bias - (BIAS_GAIN * self.log_decay).exp() * distance
        bias = torch.where(earlier == 0, BIAS_GAIN * self.rest, bias)
        return bias.masked_fill(distance < 0, -torch.inf)

    def forward(self, x: Tensor, places: Tensor, past: Memory | None) -> tuple[Tensor, Memory]:
        """x is [games, queries, width]. With `past` there is one query, which overwrites its own
        place there: the cheap way to run one position again."""
        inputs = norm(x)
        queries, keys, values = (
            projection(inputs).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for projection in (self.query, self.key, self.value)
        )
        queries = (norm(queries) * self.sharpness).to(values.dtype)
        memory = Memory(norm(keys).to(values.dtype), values)
        if past is not None:
            games = torch.arange(len(x))
            past.keys[games, :, places[:, 0]] = memory.keys[:, :, 0]
            past.values[games, :, places[:, 0]] = memory.values[:, :, 0]
            memory = past
        bias = self._bias(places, memory.keys.shape[2]).to(values.dtype)
        read = functional.scaled_dot_product_attention(queries, memory.keys, memory.values, bias)
        gates = 2 * torch.sigmoid(functional.linear(inputs, self.head_gate))
        x = x + self.attention_out((read.transpose(1, 2) * gates[..., None]).flatten(2))
        inputs = norm(x)
        hidden = functional.silu(self.mlp_gate(inputs)) * self.mlp_in(inputs)
        return x + self.mlp_out(hidden), memory


@dataclass
class Reading:
    """What the model made of a batch of games."""

    streams: list[Tensor]  # the embedding, then each block's output; [games, places, width]
    memories: list[Memory]


class ChessGPT(nn.Module):
    flipped: Tensor

    def __init__(self, size: Architecture, seed: int = 0) -> None:
        """Every matrix starts random, which makes a new model a fair control for probes."""
        super().__init__()
        self.size = size
        self.register_buffer("flipped", torch.from_numpy(reflected(56)), persistent=False)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.moves_in, self.moves_out = MoveTable(size.width), MoveTable(size.width)
            self.turn = nn.Parameter(0.04 * torch.randn(2, size.width))
            self.clock = nn.Parameter(0.02 * torch.randn(CLOCK_WAVES, size.width))
            self.blocks = nn.ModuleList(Block(size) for _ in range(size.layers))

    def read(self, inputs: Tensor) -> Reading:
        """`inputs` is [games, places]: START, then moves. Place p is the position after p moves."""
        places = torch.arange(inputs.shape[1], device=inputs.device)
        as_played = torch.where(places % 2 == 0, self.flipped[inputs], inputs)
        phase = places.clamp(max=TRAINING_PLIES) * (torch.pi / TRAINING_PLIES)
        waves = torch.cos(phase[:, None] * torch.arange(CLOCK_WAVES, device=inputs.device))
        time = functional.embedding(places % 2, self.turn) + waves @ self.clock
        reading = Reading([norm(functional.embedding(as_played, self.moves_in()) + time)], [])
        for block in self.blocks:
            stream, memory = block(reading.streams[-1], places[None], None)
            reading.streams.append(stream)
            reading.memories.append(memory)
        return reading

    def reread(self, reading: Reading, places: Tensor, edit: Edit) -> list[Tensor]:
        """Each layer's stream, [games, width], at one place per game, with `edit` applied to it.

        Afterwards `reading` serves only for rereading the same places.
        """
        streams = [edit(0, reading.streams[0][torch.arange(len(places)), places])]
        for block, memory in zip(self.blocks, reading.memories, strict=True):
            stream, _ = block(streams[-1][:, None], places[:, None], memory)
            streams.append(edit(len(streams), stream[:, 0]))
        return streams

    def _mover_logits(self, stream: Tensor) -> Tensor:
        scaled = norm(stream) * (LOGIT_GAIN / self.size.width**0.5)
        return functional.linear(scaled, self.moves_out()[:MOVE_COUNT])

    def logits(self, stream: Tensor, places: Tensor) -> Tensor:
        """[n, MOVE_COUNT] on the real board, from the last layer's stream [n, width]."""
        logits, black = self._mover_logits(stream), places % 2 == 1
        logits[black] = logits[black][:, self.flipped[:MOVE_COUNT]]
        return logits

    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        """The summed cross-entropy of the next moves, [games, places]: the only training signal."""
        black = torch.arange(inputs.shape[1], device=inputs.device) % 2 == 1
        targets = torch.where(black & (targets != IGNORED), self.flipped[targets], targets)
        logits = self._mover_logits(self.read(inputs).streams[-1])
        return functional.cross_entropy(
            logits.flatten(0, 1), targets.flatten(), ignore_index=IGNORED, reduction="sum"
        )
