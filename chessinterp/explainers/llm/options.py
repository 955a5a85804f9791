"""The settings of language-model explainers. Light to import."""

from pydantic import BaseModel, ConfigDict, Field

_PRICED_TOKENS = 1_000_000


class Price(BaseModel):
    """Dollars per million tokens."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)

    def of(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float:
        cached = 0 if self.cached_input is None else min(cached_tokens, input_tokens)
        dollars = (input_tokens - cached) * self.input + cached * (self.cached_input or 0)
        return (dollars + output_tokens * self.output) / _PRICED_TOKENS


class LlmOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    images: bool = Field(default=True, description="Show boards as PNG too; false is text only.")
    boards: int = Field(
        default=12, ge=3, le=60, description="Boards shown from the range of the activation."
    )
    max_calls: int = Field(
        default=2500, ge=0, description="The most requests in one run, retries included."
    )
    max_dollars: float = Field(
        default=10, ge=0, description="The most that one run may cost, if the model has a price."
    )
    prices: dict[str, Price] = Field(
        default={}, description="By model: input, output and cached_input, per million tokens."
    )
    max_reply_tokens: int = Field(
        default=8000, ge=1, description="The longest reply, a model's hidden reasoning included."
    )
    concurrency: int = Field(default=8, ge=1, le=256, description="Requests in flight at once.")
    timeout: float = Field(default=300, gt=0, description="Seconds to wait for a reply.")
    retries: int = Field(
        default=3, ge=0, le=10, description="Tries after a rate limit, time-out or server error."
    )
