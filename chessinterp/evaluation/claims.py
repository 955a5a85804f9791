"""What a sentence says about pieces, sides and directions, read from its own words.

The reading is cautious. Words that it does not know leave a claim's direction open, and never
make it say something else.
"""

import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement, product

from chessinterp.concepts.catalog import CODED
from chessinterp.hypotheses.formula.phrases import (
    KIND_WORDS,
    MATERIAL_WORDS,
    SQUARES_NOTE,
    names_squares,
    place_phrase,
)
from chessinterp.hypotheses.formula.things import CONDITIONS, Measure, Thing
from chessinterp.hypotheses.geometry import (
    FIXED,
    KING_RELATIVE,
    SCALES,
    WHOLE_BOARD,
    rectangle_name,
)

MAX_CHARACTERS = 2_000

_SYNONYMS = {
    r"(?:the )?(?:enemy|opposing|opponent|other side)(?:'s)?(?= )": "their",
    r"(?:our |its |the )?own(?! half)|(?:the )?friendly|my": "our",
    r"the (?:mover|player|perspective)'s": "our",
    r"both sides'": "either side's",
    r"center": "centre",
    r"unless we are": "when we are not",
    r"heavy pieces": "major pieces",
    r"half of the board": "half",
}
_RISES = r"rises|increases|grows|fires|activates|responds|peaks|high(?:er|est)?|positive|active"
_FALLS = r"falls|decreases|drops|declines|low(?:er|est)?|negative|suppressed|inhibited|silent"
_ADVERBS = r"(?: (?:mainly|mostly|most|strongly|chiefly|sharply|slightly))*"
_DIRECTION = re.compile(
    rf"\b(?:(?P<up>(?:{_RISES}){_ADVERBS}(?= (?:with|when|for|as|if|to)\b)|detects|counts|rewards)"
    rf"|(?P<down>(?:{_FALLS}){_ADVERBS}(?= (?:with|when|for|as|if|by)\b)|penali[sz]es|minus))\b"
)
_DENIAL = re.compile(r"\b(?:not|never|nor|neither|regardless|irrelevant|ignor\w+|rather|unless)\b")
# These turn the rest of a clause round in ways that are not read.
_TURN = re.compile(r"\b(?:versus|vs|against|relative|compared|than|while|whereas|except|but)\b")
_SEPARATOR = re.compile(r",? but also |,? and (?:also )?|, ")
_LEAD_IN = re.compile(r"(?:(?:with|when|for|as|if|by|to|the number of|more|many) )*")
_FEWER = re.compile(r"(?:no|few|fewer|less|(?:the |a )?(?:absence|lack|loss) of) ")
_CONDITION = re.compile(r" \((more so )?when ([^)]*)\)$| when (.*)$")
_VERB = re.compile(r"^(?:is|are|stands?|sits?|placed|standing)\b ?")

_KINDS: dict[str, tuple[Measure, str]] = {
    **{words: ("count", kind) for kind, words in KIND_WORDS.items()},
    **{kind: ("count", kind) for kind in ("queens", "men", "minors", "majors")},
    **{words.removesuffix("s"): ("count", kind) for kind, words in KIND_WORDS.items()},
    "piece or pawn": ("count", "men"),
    **{words: ("material", kind) for kind, words in MATERIAL_WORDS.items()},
}
_PIECES = re.compile(
    r"(?:(?P<side>our|their|either side's) )?(?P<adjective>(?:advanced|central(?:i[sz]ed)?) )?"
    rf"(?P<kind>{'|'.join(sorted(_KINDS, key=len, reverse=True))})(?: (?P<place>.*))?"
)
_CONCEPTS = {concept.phrase: concept.name for concept in CODED}


@dataclass(frozen=True)
class Claim:
    words: str
    thing: Thing | None  # None if the claim is about its condition alone
    direction: int  # 1 or -1; 0 if the words name the pieces but cannot be read further
    condition: str | None = None


@cache
def _places() -> dict[str, tuple[str, str]]:
    """Every phrase that a formula's sentence can use, and some that people do."""
    spans = [range(low, high + 1) for low, high in combinations_with_replacement(range(8), 2)]
    regions = [rectangle_name(*sides) for sides in product(spans, spans)]
    regions += [*FIXED, *KING_RELATIVE]
    places = {place_phrase(*place): place for place in product(regions, ("their", "our"))}
    for king in ("our", "their"):
        for words in ("near", "around"):
            places[f"{words} {king} king"] = "within 2 of king", king
        for words in ("in front of", "shielding", "sheltering"):
            places[f"{words} {king} king"] = "king's shield", king
        places[f"on {king} half"] = places[f"in {king} half"]
    return places


def read_claims(sentence: str) -> list[Claim]:
    text = " ".join(sentence[:MAX_CHARACTERS].lower().replace("\u2019", "'").split())
    for pattern, word in _SYNONYMS.items():
        text = re.sub(rf"\b(?:{pattern})(?!\w)", word, text)
    text = text.replace(", especially ", " especially ")
    has_note = SQUARES_NOTE.lower() in text
    text = text.replace(SQUARES_NOTE.lower(), "")
    claims = []
    for clause in re.split(r"[;:.]", text):
        marks = list(_DIRECTION.finditer(clause))
        if marks and _DENIAL.search(clause[: marks[0].start()]):
            continue
        for mark, following in zip(marks, [*marks[1:], None], strict=False):
            words = clause[mark.end() : following.start() if following else None]
            claims += _read_list(words.strip(" ,"), 1 if mark["up"] else -1)
            if _DENIAL.search(" ".join(words.split()[-2:])):
                break
    return claims if has_note else [_without_squares(claim) for claim in claims]


def _without_squares(claim: Claim) -> Claim:
    """Without the note, a square's name may mean another square."""
    thing = claim.thing
    if thing is None or not names_squares(thing.region, thing.king):
        return claim
    return Claim(claim.words, Thing("count", thing.subject), 0)


def _read_list(words: str, direction: int) -> list[Claim]:
    # "X (when A or when B)" is two claims.
    words = re.sub(r"(with [^(]*?) \((when [^)]*?) or (when [^)]*)\)", _two_claims, words)
    items = _SEPARATOR.split(re.sub(r",? (?:and|but)(?: it)?(?: is)?$", "", words))
    claims: list[Claim] = []
    previous = None
    for item in items:
        claim = _read_item(item, direction)
        # In "their rooks and queen near our king", the place that follows may be the rooks' too.
        if claim is None and previous is not None and not item.startswith(("with ", "when ")):
            claims[-1] = replace(previous, direction=0)
        if claim is not None:
            claims.append(claim)
        if (claim is None or not claim.direction) and (_TURN.search(item) or _DENIAL.search(item)):
            break
        previous = claim
    return claims


def _two_claims(match: re.Match[str]) -> str:
    return f"{match[1]} ({match[2]}), with {match[1].rpartition('with ')[2]} ({match[3]})"


def _read_item(item: str, direction: int) -> Claim | None:
    if (words := item.removeprefix("when ")) in CONDITIONS:
        return Claim(words, None, direction, words)
    words = _LEAD_IN.sub("", item, count=1)
    subject, condition = words, None
    if fewer := _FEWER.match(subject):
        subject, direction = subject[fewer.end() :].removeprefix("of "), -direction
    if subject.startswith("their lead in "):
        subject, direction = subject.replace("their", "our", 1), -direction
    if when := _CONDITION.search(subject):
        subject, condition = subject[: when.start()], None if when[1] else when[2] or when[3]
        if condition is not None and condition not in CONDITIONS:
            condition, direction = None, 0
    thing, understood = _read_thing(subject)
    return None if thing is None else Claim(words, thing, direction * understood, condition)


def _read_thing(words: str) -> tuple[Thing | None, bool]:
    """The thing, and whether every word was understood."""
    match = _PIECES.fullmatch(words)
    if match is None or match["side"] is None:
        return (Thing("concept", _CONCEPTS[words]), True) if words in _CONCEPTS else (None, False)
    measure, kind = _KINDS[match["kind"]]
    side = "all" if match["side"] == "either side's" else match["side"]
    where = _VERB.sub("", match["place"] or "")
    place = _places().get(where.removeprefix("especially "))
    if place is not None and where.startswith("especially ") and place[0] not in SCALES:
        place = None
    if words in _CONCEPTS and (place is None or match["adjective"]):
        return Thing("concept", _CONCEPTS[words]), True
    if match["adjective"]:
        forward = {"our": "height", "their": "depth"}.get(side)
        scale = forward if match["adjective"] == "advanced " else "centrality"
        place = (scale, "our") if scale and not match["place"] else None
    if place is None:
        if _DENIAL.search(words):
            return None, False
        return Thing("count", f"{side} {kind}", WHOLE_BOARD), False
    if place[0] in SCALES:
        measure = "graded"
    return Thing(measure, f"{side} {kind}", *place), True
