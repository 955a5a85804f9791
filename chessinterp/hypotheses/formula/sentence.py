"""A formula in one sentence: its main idea first, then what else matters and has room."""

from collections.abc import Sequence
from dataclasses import dataclass

from chessinterp.hypotheses.formula.phrases import SQUARES_NOTE, names_squares, thing_phrase
from chessinterp.hypotheses.formula.terms import Term
from chessinterp.hypotheses.record import MAX_SENTENCE_WORDS

MAX_IDEAS = 4
_CONDITIONS_PER_IDEA = 2
_MAX_ASIDES = 2
_ENOUGH = 0.8  # once its ideas have this share, the sentence ends
LEAST_SHARE = 0.05  # a term with less mostly corrects the others, and would mislead on its own
_DOMINANT = 2.0  # an idea is the main one if its share is this many times that of any other
NO_PATTERN = "No short formula was found for this unit."


@dataclass(frozen=True)
class _Idea:
    """One thing that pulls one way, under up to two conditions. The unconditional term is first."""

    terms: tuple[Term, ...]

    @property
    def share(self) -> float:
        return sum(term.share for term in self.terms)

    @property
    def rises(self) -> bool:
        return self.terms[0].coefficient > 0

    @property
    def names_squares(self) -> bool:
        thing = self.terms[0].thing
        return thing is not None and names_squares(thing.region, thing.king)

    def words(self) -> str:
        first = self.terms[0]
        when = " or ".join(f"when {term.condition}" for term in self.terms if term.condition)
        if first.thing is None:
            return when
        if len(self.terms) == 1:
            when = when.replace("when we are not ", "unless we are ")
        aside = f" ({'' if first.condition else 'more so '}{when})" if when else ""
        return f"with {thing_phrase(first.thing)}{aside}"


def write_sentence(terms: Sequence[Term]) -> tuple[str, list[Term]]:
    """The sentence, and the terms that it names."""
    # A formula written by hand has no shares, and then all its terms are worth naming.
    least = LEAST_SHARE if any(term.share for term in terms) else 0.0
    ideas = sorted(_ideas(terms, least), key=lambda idea: -idea.share)
    named = ideas[:1]
    for idea in ideas[1:]:
        if idea.share >= least and _has_room(named, idea):
            named.append(idea)
    return _worded(named) if named else NO_PATTERN, [term for idea in named for term in idea.terms]


def _has_room(named: Sequence[_Idea], idea: _Idea) -> bool:
    longer = _worded([*named, idea])
    return (
        len(named) < MAX_IDEAS
        and sum(each.share for each in named) < _ENOUGH
        and all(idea.words() != each.words() for each in named)
        and longer.count("(") <= _MAX_ASIDES
        and len(longer.split()) <= MAX_SENTENCE_WORDS
    )


def _ideas(terms: Sequence[Term], least: float) -> list[_Idea]:
    alike: dict[object, list[Term]] = {}
    for term in sorted(terms, key=lambda term: -term.share):
        if term.thing or term.condition:
            same = alike.setdefault((term.thing or term.condition, term.coefficient > 0), [])
            is_new = all(term.condition != other.condition for other in same)
            if not same or (is_new and len(same) < _CONDITIONS_PER_IDEA and term.share >= least):
                same.append(term)
    return [_Idea(tuple(sorted(same, key=lambda t: bool(t.condition)))) for same in alike.values()]


def _worded(ideas: Sequence[_Idea]) -> str:
    first = ideas[0]
    along = [idea.words() for idea in ideas if idea.rises == first.rises]
    against = [idea.words() for idea in ideas if idea.rises != first.rises]
    verb, opposite = ("Rises", "falls") if first.rises else ("Falls", "rises")
    if len(ideas) > 1 and first.share > _DOMINANT * ideas[1].share:
        also = f", but also {_listed(along[1:])}" if along[1:] else ""
        sentence = f"{verb} mainly {along[0]}{also}"
    else:
        sentence = f"{verb} {_listed(along)}"
    if against:
        sentence += f"; {opposite} {_listed(against)}"
    return f"{sentence} {SQUARES_NOTE}." if any(i.names_squares for i in ideas) else f"{sentence}."


def _listed(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"
