"""Gets a prompt answered: from the log if it ever was, else within the caps, with retries."""

import random
import threading
import time
from datetime import UTC, datetime

from chessinterp.explainers.llm.budget import Budget
from chessinterp.explainers.llm.calls import (
    ANSWERED,
    TRANSIENT,
    Answer,
    Call,
    CallLog,
    StoppedError,
)
from chessinterp.explainers.llm.client import ChatClient
from chessinterp.explainers.llm.options import LlmOptions
from chessinterp.explainers.llm.prompt import Prompt
from chessinterp.explainers.llm.variants import Variant

FIRST_WAIT_SECONDS = 1.0  # it doubles with each retry
MAX_WAIT_SECONDS = 60.0


class Caller:
    """One run's calls for one explainer. Safe in many threads."""

    def __init__(
        self, variant: Variant, options: LlmOptions, log: CallLog, reuse: bool = True
    ) -> None:
        self.budget = Budget(options.max_calls, options.max_dollars, log.spent())
        self._variant, self._options, self._log, self._reuse = variant, options, log, reuse
        self._price = options.prices.get(variant.model)
        self._client = ChatClient(variant.model, options)
        self._stopping = threading.Event()
        self._stop_reason: StoppedError | None = None
        self._first_call = threading.Lock()
        self._has_called = False

    def close(self) -> None:
        self._client.close()

    def stop(self, reason: StoppedError) -> None:
        """Start no more requests. Those in flight are still recorded."""
        self._stop_reason = self._stop_reason or reason
        self._stopping.set()

    def answer(self, unit: str, round_number: int, prompt: Prompt) -> Answer:
        """Raises StoppedError if this call, and so any other, cannot be made."""
        if stored := self._stored(unit, prompt):
            return stored
        answer = self._first_try(unit, round_number, prompt)
        for retry in range(self._options.call_retries):
            if answer.outcome not in TRANSIENT:
                break
            self._stopping.wait(_wait_seconds(answer, retry))
            answer = self._request(unit, round_number, prompt)
        if answer.outcome == "unreachable":
            self.stop(reason := StoppedError(answer.error))
            raise reason
        return answer

    def _stored(self, unit: str, prompt: Prompt) -> Answer | None:
        found = self._log.answered(unit, prompt.digest) if self._reuse else None
        if found is None:
            return None
        answer, token_limit = found
        has_more_room = answer.outcome == "cut_off" and self._options.max_reply_tokens > token_limit
        return None if has_more_room else answer

    def _first_try(self, unit: str, round_number: int, prompt: Prompt) -> Answer:
        # The run's first request goes alone, so that a wrong key or model is sent once.
        with self._first_call:
            if not self._has_called:
                self._has_called = True
                return self._request(unit, round_number, prompt)
        return self._request(unit, round_number, prompt)

    def _request(self, unit: str, round_number: int, prompt: Prompt) -> Answer:
        limit, price = self._options.max_reply_tokens, self._price
        charge = most = price.of(prompt.estimated_tokens, limit) if price else 0.0
        self._raise_if_stopped()
        self.budget.reserve(most)
        try:
            self._raise_if_stopped()  # the reservation may have been a long wait
            started_at, start = datetime.now(UTC), time.monotonic()
            answer = self._client.ask(prompt)
            seconds, cost = time.monotonic() - start, self._cost(answer)
            charge = most if cost is None else cost
            call = Call(
                explainer=self._variant.name,
                unit=unit,
                round=round_number,
                model=self._variant.model,
                prompt=prompt,
                max_reply_tokens=limit,
                answer=answer,
                cost=cost,
                charged=charge,
                started_at=started_at,
                seconds=seconds,
            )
            self._log.record(call)
        finally:
            self.budget.settle(most, charge)
        if answer.outcome == "fatal":
            self.stop(StoppedError(answer.error))
            self._raise_if_stopped()
        return answer

    def _raise_if_stopped(self) -> None:
        if self._stop_reason:
            raise self._stop_reason

    def _cost(self, answer: Answer) -> float | None:
        if self._price is None or answer.outcome == "timeout":  # a late reply may yet be billed
            return None
        if answer.outcome not in ANSWERED:
            return 0.0
        if answer.input_tokens is None or answer.output_tokens is None:
            return None
        return self._price.of(answer.input_tokens, answer.output_tokens, answer.cached_tokens or 0)


def _wait_seconds(answer: Answer, retry: int) -> float:
    # The jitter keeps threads that were refused together from returning together.
    backoff = FIRST_WAIT_SECONDS * 2**retry * random.uniform(1, 1.5)
    return min(backoff if answer.retry_after is None else answer.retry_after, MAX_WAIT_SECONDS)
