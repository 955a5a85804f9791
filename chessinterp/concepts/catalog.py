"""The name and meaning of every concept. Light to import: no numba, NumPy or polars.

A coded concept comes from an idea in `ideas.tsv`. The idea's `sides` say which concepts it gives:
`each` gives own_X and their_X, `difference` adds X_difference, and `both` gives X alone.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from chessinterp.errors import ChessinterpError

Side = Literal["own", "their", "difference", "both"]

CLASSICAL_FAMILY = "classical"
# The rows of Stockfish's table in printed order, with what each one judges.
CLASSICAL_ROWS = {
    "material": "material and piece squares",
    "imbalance": "material imbalance",
    "pawns": "pawn structure",
    "knights": "knight placement",
    "bishops": "bishop placement",
    "rooks": "rook placement",
    "queens": "queen placement",
    "mobility": "mobility",
    "king_safety": "king safety",
    "threats": "threats",
    "passed": "passed pawns",
    "space": "space",
    "winnable": "winning chances",
    "total": "all terms",
}
ROWS_WITHOUT_SIDES = ("material", "imbalance", "winnable", "total")
STAGES = {"mg": "middlegame", "eg": "endgame"}

_OPPOSITE_WORDS = {"our": "their", "their": "our", "we": "they", "they": "we"}
_OPPOSITE_WORDS |= {word.title(): other.title() for word, other in _OPPOSITE_WORDS.items()}


@dataclass(frozen=True)
class Concept:
    name: str
    family: str
    meaning: str
    side: Side
    phrase: str  # a noun phrase for sentences, such as "our passed pawns"
    idea: str  # what the own, their and difference concepts of one measure share


def _for_them(text: str) -> str:
    return re.sub(r"\w+", lambda word: _OPPOSITE_WORDS.get(word[0], word[0]), text)


def _idea_concepts(
    family: str, idea: str, sides: str, phrase: str, meaning: str
) -> Iterator[Concept]:
    if sides == "both":
        yield Concept(idea, family, meaning, "both", phrase, idea)
        return
    yield Concept(f"own_{idea}", family, meaning, "own", phrase, idea)
    yield Concept(f"their_{idea}", family, _for_them(meaning), "their", _for_them(phrase), idea)
    if sides == "difference":
        lead = f"our lead in {phrase.removeprefix('our ')}"
        meaning = f"{meaning}, minus the same for them"
        yield Concept(f"{idea}_difference", family, meaning, "difference", lead, idea)


def _coded_concepts() -> Iterator[Concept]:
    with Path(__file__).with_name("ideas.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            yield from _idea_concepts(**row)


def _classical(name: str, meaning: str, side: Side, phrase: str, idea: str) -> Concept:
    return Concept(f"classical_{name}", CLASSICAL_FAMILY, meaning, side, phrase, idea)


def _row_concepts(row: str, topic: str) -> Iterator[Concept]:
    for suffix, stage in STAGES.items():
        score, idea = f"classical {stage} score for {topic}", f"{row}_{suffix}"
        if row not in ROWS_WITHOUT_SIDES:
            ours, theirs = f"Our {score}, in pawns", f"Their {score}, in pawns"
            yield _classical(f"{row}_own_{suffix}", ours, "own", f"our {score}", idea)
            yield _classical(f"{row}_their_{suffix}", theirs, "their", f"their {score}", idea)
        meaning, lead = f"Our {score} minus theirs, in pawns", f"our lead in the {score}"
        yield _classical(f"{row}_difference_{suffix}", meaning, "difference", lead, idea)
    score = f"classical score for {topic}"
    meaning = f"Our {score} minus theirs, blended by phase, in pawns"
    yield _classical(f"{row}_blended", meaning, "difference", f"our lead in the {score}", row)


def _classical_concepts() -> Iterator[Concept]:
    for row, topic in CLASSICAL_ROWS.items():
        yield from _row_concepts(row, topic)
    others: tuple[tuple[str, str, Side, str], ...] = (
        ("eval", "Classical evaluation for us, in pawns", "difference", "our classical evaluation"),
        (
            "final_eval",
            "Classical evaluation for us, damped by the halfmove clock, in pawns",
            "difference",
            "our final classical evaluation",
        ),
        ("phase", "Stockfish's phase: 0 (endgame) to 128 (middlegame)", "both", "the game phase"),
        (
            "lazy_exit",
            "1 if the position is so lopsided that Stockfish skipped some terms",
            "both",
            "a lopsided position",
        ),
        (
            "specialised_endgame",
            "1 if Stockfish has a special rule for this endgame, and so no terms",
            "both",
            "a textbook endgame",
        ),
    )
    for name, meaning, side, phrase in others:
        yield _classical(name, meaning, side, phrase, name)


CODED = tuple(_coded_concepts())
CLASSICAL = tuple(_classical_concepts())
CONCEPTS = CODED + CLASSICAL
BY_NAME = {concept.name: concept for concept in CONCEPTS}
FAMILIES = tuple(dict.fromkeys(concept.family for concept in CONCEPTS))


def concept_named(name: str) -> Concept:
    if name in BY_NAME:
        return BY_NAME[name]
    near = get_close_matches(name, BY_NAME, n=1)
    hint = f"did you mean {near[0]!r}?" if near else "docs/concepts.md lists them."
    raise ChessinterpError(f"There is no concept named {name!r}; {hint}")
