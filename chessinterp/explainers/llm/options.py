"""The settings of language-model explainers. Light to import."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat
from pydantic_settings import NoDecode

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


def _from_json(value: Any) -> Any:
    """An environment variable holds the prices as JSON."""
    return json.loads(value) if isinstance(value, str) else value


class LlmOptions(BaseModel):
    text_only: bool = Field(False, description="Show a language model no images of boards.")
    prompt_boards: int = Field(
        12, ge=3, le=60, description="Boards shown from the range of a unit's activation."
    )
    max_calls: int = Field(2500, ge=0, description="Cap on a run's requests, retries included.")
    max_dollars: FiniteFloat = Field(
        10, ge=0, description="Cap on a run's cost, if the model has a price."
    )
    prices: Annotated[dict[str, Price], NoDecode, BeforeValidator(_from_json)] = Field(
        {}, description="By model: input, output and cached_input, in dollars per million tokens."
    )
    max_reply_tokens: int = Field(
        8000, ge=1, le=10**6, description="The longest reply, a model's hidden reasoning included."
    )
    concurrent_calls: int = Field(8, ge=1, le=256, description="Requests in flight at once.")
    call_timeout: float = Field(300, gt=0, le=86_400, description="Seconds to wait for a reply.")
    call_retries: int = Field(
        3, ge=0, le=10, description="Further tries after a rate limit, time-out or server error."
    )
