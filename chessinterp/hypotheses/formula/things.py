"""The things that a term may count, and the conditions under which it may apply."""

from dataclasses import dataclass
from typing import Literal

from chessinterp.hypotheses.geometry import WHOLE_BOARD

Measure = Literal["count", "material", "graded", "concept"]


@dataclass(frozen=True, order=True)
class Thing:
    """One call of the helper `measure`, or the concept named `subject`."""

    measure: Measure
    subject: str  # "their rooks", or a concept's name
    region: str = WHOLE_BOARD  # or a scale
    king: str = "our"

    def source(self) -> str:
        if self.measure == "concept":
            return f'c["{self.subject}"]'
        arguments = ["board", "perspective", f'"{self.subject}"']
        if self.region != WHOLE_BOARD:
            arguments.append(f'"{self.region}"')
        if self.king != "our":
            arguments.append(f'king="{self.king}"')
        return f"{self.measure}({', '.join(arguments)})"


@dataclass(frozen=True)
class Condition:
    """Holds when `thing` is at least `threshold`, or with `below` when it is less."""

    thing: Thing
    threshold: int = 1
    below: bool = False

    def source(self) -> str:
        if self.threshold == 1 and self.thing.measure == "count":
            return f"{'not ' if self.below else ''}{self.thing.source()}"
        return f"{self.thing.source()} {'<' if self.below else '>='} {self.threshold}"


_KING_ZONES = {  # as seen by the king's own side: files, then first and last rank
    "on its back rank": ("eh", 1, 1),
    "off its back rank": ("eh", 2, 8),
    "on its first two ranks": ("eh", 1, 2),
    "past its second rank": ("eh", 3, 8),
    "past its third rank": ("eh", 4, 8),
    "in its own half": ("eh", 1, 4),
    "in the other half": ("eh", 5, 8),
    "on a centre file": ("ee", 1, 8),
    "on a wing": ("fh", 1, 8),
    "on the four middle files": ("ef", 1, 8),
    "on a knight or rook file": ("gh", 1, 8),
    "on a rook file": ("hh", 1, 8),
    "uncastled": ("ee", 1, 1),
    "near a home corner": ("gh", 1, 2),
    "in a castled position": ("fh", 1, 1),
}


def _king_conditions(side: str) -> dict[str, Condition]:
    conditions = {}
    for words, (files, *ranks) in _KING_ZONES.items():
        low, high = ranks if side == "our" else (9 - ranks[1], 9 - ranks[0])
        zone = Thing("count", f"{side} king", f"{files[0]}{low}-{files[1]}{high}", side)
        conditions[f"{side} king is {words}"] = Condition(zone)
    return conditions


def _either(holds: str, fails: str, thing: Thing, threshold: int = 1) -> dict[str, Condition]:
    return {holds: Condition(thing, threshold), fails: Condition(thing, threshold, below=True)}


_LEAD = Thing("concept", "material_difference")

# A condition's name is the clause that a sentence uses for it, after "when".
CONDITIONS: dict[str, Condition] = {
    **_king_conditions("our"),
    **_king_conditions("their"),
    **_either(
        "the kings are on the same side",
        "the kings are on opposite sides",
        Thing("count", "their king", "e1-h8"),
    ),
    **_either("we have a queen", "we have no queen", Thing("count", "our queens")),
    **_either("they have a queen", "they have no queen", Thing("count", "their queens")),
    **_either("we are ahead in material", "we are not ahead in material", _LEAD, 1),
    **_either("we are not behind in material", "we are behind in material", _LEAD, 0),
    **_either("we are well ahead", "we are not well ahead", _LEAD, 4),
    **_either("we are not well behind", "we are well behind", _LEAD, -3),
    **_either("we are far ahead", "we are not far ahead", _LEAD, 8),
    **_either("we are not far behind", "we are far behind", _LEAD, -7),
    **_either("we have a piece", "we have no piece", Thing("count", "our pieces")),
    **_either("they have a piece", "they have no piece", Thing("count", "their pieces")),
    **_either("we have a major piece", "we have no major piece", Thing("count", "our majors")),
    **_either(
        "they have a major piece", "they have no major piece", Thing("count", "their majors")
    ),
    **_either("we have a pawn", "we have no pawn", Thing("count", "our pawns")),
    **_either("they have a pawn", "they have no pawn", Thing("count", "their pawns")),
    **_either("many pieces remain", "few pieces remain", Thing("count", "all pieces"), 7),
}
