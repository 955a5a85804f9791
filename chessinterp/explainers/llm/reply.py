"""What a model must answer."""

import re

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from chessinterp.hypotheses.record import MAX_SENTENCE_WORDS

_FENCED = re.compile(r"```\w*[ \t]*\r?\n(.*)```", re.DOTALL)
_MAX_SENTENCE_CHARACTERS = 1000


class Reply(BaseModel):
    # Strict structured output requires the schema to close the object.
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})

    description: str
    code: str

    @field_validator("description")
    @classmethod
    def _one_sentence(cls, text: str) -> str:
        return tidy_sentence(text)

    @field_validator("code")
    @classmethod
    def _some_code(cls, code: str) -> str:
        if not code.strip():
            raise ValueError("it is empty")
        return _unfenced(code)


def tidy_sentence(text: str) -> str:
    """One line of printable words. Raises ValueError if there are none, or too many."""
    words = "".join(letter if letter.isprintable() else " " for letter in text).split()
    if not words:
        raise ValueError("it is empty")
    if len(words) > MAX_SENTENCE_WORDS:
        raise ValueError(f"it has {len(words)} words, and at most {MAX_SENTENCE_WORDS} are allowed")
    if len(sentence := " ".join(words)) > _MAX_SENTENCE_CHARACTERS:
        raise ValueError(f"it is longer than {_MAX_SENTENCE_CHARACTERS} characters")
    return sentence


def parse_reply(text: str) -> Reply:
    """Raises ValueError with a reason that a model can act on."""
    try:
        return Reply.model_validate_json(_unfenced(text))
    except ValidationError as error:
        fault = error.errors()[0]
        field = "".join(f"{name}: " for name in fault["loc"])
        raise ValueError(field + fault["msg"].removeprefix("Value error, ")) from None


def _unfenced(text: str) -> str:
    fenced = _FENCED.fullmatch(text.strip())
    return fenced[1] if fenced else text
