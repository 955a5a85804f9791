"""Explainer names: a model, then any variants, as in `gpt-6-luna+blind+run2`."""

import re
from dataclasses import dataclass

from chessinterp.errors import ChessinterpError

_MODEL = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:/@-]{0,119}")
_RUN = re.compile(r"run([2-9]|[1-9][0-9])")
_SWITCHES = ("no-digest", "blind", "formula")


@dataclass(frozen=True)
class Variant:
    name: str  # the explainer's; `+run2` changes nothing else, so its calls are its own
    model: str
    digest: bool
    blind: bool
    formula: bool


def parse_variant(name: str) -> Variant:
    model, *suffixes = name.split("+")
    if not _MODEL.fullmatch(model):
        raise ChessinterpError(
            f"{model[:60]!r} is not a model's name: use letters, digits and . _ : / @ -"
        )
    for suffix in suffixes:
        if suffix not in _SWITCHES and not _RUN.fullmatch(suffix):
            known = ", ".join(f"+{switch}" for switch in _SWITCHES)
            raise ChessinterpError(f"There is no variant +{suffix[:40]}. Use {known} or +run2.")
    if {"blind", "formula"} <= set(suffixes):
        raise ChessinterpError("+blind cannot be combined with +formula, which names chess pieces.")
    return Variant(
        name, model, "no-digest" not in suffixes, "blind" in suffixes, "formula" in suffixes
    )
