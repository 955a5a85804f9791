"""A formula in words."""

from collections.abc import Sequence

from chessinterp.hypotheses.formula.terms import Term


def write_sentence(terms: Sequence[Term]) -> tuple[str, list[Term]]:
    named = sorted(terms, key=lambda term: -term.share)[:2]
    words = [
        f"{'rises' if t.coefficient > 0 else 'falls'} with {t.thing.subject if t.thing else t.condition}"
        for t in named
    ]
    return f"It {' and '.join(words) or 'is constant'}.", named
