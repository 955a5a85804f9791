"""One request to an OpenAI-compatible endpoint, and what became of it."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from chessinterp.explainers.llm.calls import Answer, StoppedError
from chessinterp.explainers.llm.options import LlmOptions
from chessinterp.explainers.llm.prompt import Prompt
from chessinterp.explainers.llm.reply import Reply, parse_reply

if TYPE_CHECKING:
    import openai

_MAX_ERROR_CHARACTERS = 300
_SHORTEST_SECRET = 8  # a shorter key is a placeholder, and hiding it would garble messages
_PLACEHOLDER_KEY = "none"  # local servers want no key, but the library insists on one
_QUOTA_CODES = ("insufficient_quota", "billing_hard_limit_reached", "billing_not_active")


# The library does not validate responses, and compatible servers leave out what they like.
class _Details(BaseModel):
    cached_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _Details | None = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def check_endpoint(model: str) -> None:
    """Refuse, without contacting anything, an environment that cannot reach a model."""
    url, key = _environment()
    if not url and not key:
        raise StoppedError(
            f"The explainer {model!r} is taken for a language model. Set OPENAI_API_KEY, and "
            "OPENAI_BASE_URL for a server other than OpenAI's."
        )
    if not (key.isascii() and key.isprintable()):
        raise StoppedError("OPENAI_API_KEY holds characters that no key has.")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if url and not usable:
        raise StoppedError("OPENAI_BASE_URL should look like http://127.0.0.1:8080/v1.")


def _environment() -> tuple[str, str]:
    url, key = (os.environ.get(name, "").strip() for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"))
    return url, key


class ChatClient:
    def __init__(self, model: str, options: LlmOptions) -> None:
        import openai

        check_endpoint(model)
        url, self._key = _environment()
        self._model, self._options = model, options
        # The library's own retries would escape the caps and the log, and repeat a spent quota.
        self._library = openai.OpenAI(
            api_key=self._key or _PLACEHOLDER_KEY,
            base_url=url or None,
            timeout=options.call_timeout,
            max_retries=0,
        )
        self._server = self._library.base_url.netloc.decode()

    def close(self) -> None:
        self._library.close()

    def ask(self, prompt: Prompt) -> Answer:
        import openai

        schema = Reply.model_json_schema()
        try:
            response = self._library.chat.completions.with_raw_response.create(
                model=self._model,
                messages=prompt.for_sending(),
                max_completion_tokens=self._options.max_reply_tokens,
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "hypothesis", "strict": True, "schema": schema},
                },
            )
        except openai.APITimeoutError:
            return Answer(
                "timeout", error=f"no reply within {self._options.call_timeout:g} seconds"
            )
        except openai.APIConnectionError as error:
            return self._lost(error)
        except openai.APIStatusError as error:
            return self._refused(error, prompt)
        return self._read(response.http_response.text)

    def _read(self, body: str) -> Answer:
        try:
            completion = _Completion.model_validate_json(self._without_key(body))
        except ValidationError:
            return Answer("server_error", error=f"not a chat completion: {self._quoted(body)}")
        usage = completion.usage or _Usage()
        return replace(
            self._judged(completion.choices[0]),
            input_tokens=usage.prompt_tokens,
            cached_tokens=(usage.prompt_tokens_details or _Details()).cached_tokens,
            output_tokens=usage.completion_tokens,
        )

    def _judged(self, choice: _Choice) -> Answer:
        text, refusal = choice.message.content, choice.message.refusal
        if refusal or choice.finish_reason == "content_filter":
            reason = self._quoted(refusal or "content filter")
            return Answer("refusal", refusal or text, f"the model refused: {reason}")
        if choice.finish_reason == "length":
            limit = self._options.max_reply_tokens
            return Answer("cut_off", text, f"the reply was cut off (the limit is {limit} tokens)")
        if not text or text.isspace():
            return Answer("malformed", text, "the reply was empty")
        try:
            parse_reply(text)
        except ValueError as error:
            return Answer("malformed", text, f"the reply was malformed: {error}")
        return Answer("ok", text)

    def _lost(self, error: Exception) -> Answer:
        cause = self._quoted(str(error.__cause__ or error))
        if type(error.__cause__).__name__ == "ConnectError":
            message = f"Cannot reach {self._server}: {cause}. Check OPENAI_BASE_URL."
            return Answer("unreachable", error=message)
        return Answer("server_error", error=f"the connection was lost: {cause}")

    def _refused(self, error: "openai.APIStatusError", prompt: Prompt) -> Answer:
        body, status = error.body, error.status_code
        said = self._quoted(str(body.get("message", body) if isinstance(body, dict) else body))
        if advice := self._why_hopeless(error, said.lower(), prompt):
            return Answer("fatal", error=f"{advice} (HTTP {status}: {said})")
        wait = _seconds(error.response.headers.get("retry-after"))
        if status == 429:
            return Answer("rate_limit", error=f"rate limit: {said}", retry_after=wait)
        if status >= 500 or status in (408, 409):
            return Answer("server_error", error=f"HTTP {status}: {said}", retry_after=wait)
        return Answer("rejected", error=f"the server rejected the prompt, HTTP {status}: {said}")

    def _why_hopeless(self, error: "openai.APIStatusError", said: str, prompt: Prompt) -> str:
        """Advice if every other request would be refused too, else nothing."""
        status = error.status_code
        if status == 402 or error.code in _QUOTA_CODES or error.type in _QUOTA_CODES:
            return "The account's quota is exhausted."
        if status != 429 and prompt.images and "image" in said:
            return f"{self._model} takes no images. Use --text-only, or the setting text_only."
        if status == 404 or error.code == "model_not_found" or _names_unknown_model(status, said):
            return f"{self._server} does not know the model {self._model!r}."
        if status in (400, 422) and "response_format" in f"{error.param} {said}":
            return f"{self._model} cannot be asked for JSON that follows a schema."
        if status in (401, 403):
            return f"{self._server} refused the key. Check OPENAI_API_KEY."
        return ""

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text

    def _quoted(self, text: str) -> str:
        """A server's words, fit to be stored and printed."""
        short = " ".join(self._without_key(text).split())[:_MAX_ERROR_CHARACTERS]
        return "".join(filter(str.isprintable, short))


def _names_unknown_model(status: int, said: str) -> bool:
    """Some compatible servers answer an unknown model with 400, and say so only in words."""
    phrases = ("not found", "does not exist", "invalid model", "unknown model", "not a valid model")
    return status == 400 and "model" in said and any(phrase in said for phrase in phrases)


def _seconds(header: str | None) -> float | None:
    try:
        return max(0.0, float(header or ""))
    except ValueError:
        return None
