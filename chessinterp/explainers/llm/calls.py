"""The record of one request, and where such records are kept."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from chessinterp.errors import ChessinterpError
from chessinterp.explainers.llm.prompt import Prompt

Outcome = Literal[
    # The model answered, so the call was paid for.
    "ok",
    "refusal",
    "cut_off",
    "malformed",
    # Another try may go better.
    "rate_limit",
    "timeout",
    "server_error",
    "unreachable",
    # The server refuses this prompt, or every prompt.
    "rejected",
    "fatal",
]
ANSWERED: tuple[Outcome, ...] = ("ok", "refusal", "cut_off", "malformed")
TRANSIENT: tuple[Outcome, ...] = ("rate_limit", "timeout", "server_error", "unreachable")


class StoppedError(ChessinterpError):
    """No more calls can be made in this run. Finished units and paid replies are kept."""


class CapReachedError(StoppedError):
    """The run has used its calls or its dollars."""


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    reply: str | None = None  # the model's text, as it came
    error: str | None = None
    input_tokens: int | None = None  # None where the server did not say
    cached_tokens: int | None = None
    output_tokens: int | None = None
    retry_after: float | None = None  # seconds, if the server asked for a wait


@dataclass(frozen=True)
class Call:
    explainer: str
    unit: str
    round: int
    model: str
    prompt: Prompt
    max_reply_tokens: int
    answer: Answer
    cost: float | None  # dollars; None without a price or without the server's token counts
    charged: float  # against the cap: the cost, or if that is unknown the most that it could be
    started_at: datetime
    seconds: float


class CallLog(Protocol):
    """One explainer's calls. It is used from many threads."""

    def spent(self) -> tuple[int, float]:
        """The calls and dollars that already count against this run's caps."""

    def record(self, call: Call) -> None:
        """Keep the call, so that it survives the end of this process."""

    def answered(self, unit: str, prompt_digest: str) -> tuple[Answer, int] | None:
        """The latest answer that the model gave to this prompt, and the token limit it had."""
