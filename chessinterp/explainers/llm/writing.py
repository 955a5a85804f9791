"""Evidence and earlier rounds in, a prompt out. The words are in prompts/."""

import inspect
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import jinja2

from chessinterp.concepts.catalog import (
    BY_NAME,
    CLASSICAL_FAMILY,
    CLASSICAL_ROWS,
    ROWS_WITHOUT_SIDES,
)
from chessinterp.evaluation.verdicts import SOLVED_CRITERIA
from chessinterp.explainers.llm.blind import without_adapter
from chessinterp.explainers.llm.evidence import Evidence
from chessinterp.explainers.llm.language import BlindLanguage, ChessLanguage, View
from chessinterp.explainers.llm.prompt import Message, Prompt
from chessinterp.explainers.llm.variants import Variant
from chessinterp.explainers.rounds import Round
from chessinterp.hypotheses.helpers import HELPERS
from chessinterp.hypotheses.record import MAX_SENTENCE_WORDS, Hypothesis
from chessinterp.hypotheses.sandbox.grid import EMPTY_TOKEN, OWN_TOKENS, THEIR_TOKENS
from chessinterp.hypotheses.source import MAX_NODES, MAX_NUMBERS

_FAILING_POSITION = re.compile(r" \[position: ([^,\]]+), for (White|Black)\]$")
_PLACEMENT = re.compile(r"(?:[1-8pnbrqkPNBRQK]{1,8}/){7}[1-8pnbrqkPNBRQK]{1,8}")


def write_prompt(
    variant: Variant,
    evidence: Evidence,
    earlier: Sequence[Round],
    known: Mapping[str, Hypothesis],
    formula: Hypothesis | None,
    images: bool,
) -> Prompt:
    """`known` holds this explainer's current hypotheses of other units."""
    language = BlindLanguage() if variant.blind else ChessLanguage(images)
    names = [each.unit.name for each in evidence.inputs]
    quoted = {name: known[name] for name in names if name in known}
    if not variant.digest:
        evidence = replace(evidence, digests=[])
    if variant.blind:
        evidence = replace(evidence, contrasts=[])
    context = {
        "evidence": evidence,
        "unit": evidence.unit,
        "earlier": earlier,
        "quoted": quoted,
        "formula": formula,
        "blind": variant.blind,
        "say": language,
        "noun": "grid" if variant.blind else "board",
    }
    system, user = (
        _templates().get_template(name).render(context).strip()
        for name in ("system_blind.jinja" if variant.blind else "system.jinja", "user.jinja")
    )
    return Prompt(
        (Message("system", system), Message("user", user)),
        boards=tuple(dict.fromkeys(language.shown)),
        neighbours=tuple(quoted),
        images=tuple(language.images),
    )


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "prompts"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "whole": lambda number: f"{round(number)}",
        "signed": lambda number: f"{round(number):+}",
        "source": lambda code: without_adapter(code).strip("\n"),
    }
    templates.globals |= {
        "View": View,
        "split_error": _split_error,
        "concept_groups": _concept_groups,
        "classical_rows": CLASSICAL_ROWS,
        "rows_without_sides": ROWS_WITHOUT_SIDES,
        "helpers": [_documented(name, helper) for name, helper in HELPERS.items()],
        "criteria": SOLVED_CRITERIA,
        "tokens": sorted(OWN_TOKENS + THEIR_TOKENS),
        "empty_token": EMPTY_TOKEN,
        "max_words": MAX_SENTENCE_WORDS,
        "max_nodes": MAX_NODES,
        "max_numbers": MAX_NUMBERS,
    }
    return templates


def _split_error(error: str) -> tuple[str, View | None]:
    """The message without any position, which only `Language.show` may put in a prompt."""
    found = _FAILING_POSITION.search(error)
    message = _PLACEMENT.sub("(a position)", error[: found.start()] if found else error)
    return message, View(found[1], found[2] == "White") if found else None


def _documented(name: str, helper: object) -> str:
    assert callable(helper)
    parameters = inspect.signature(helper).parameters.values()
    bare = ", ".join(str(each.replace(annotation=each.empty)) for each in parameters)
    return f"`{name}({bare})`: {' '.join((helper.__doc__ or '').split())}"


def _concept_groups(names: Sequence[str]) -> dict[str, list[str]]:
    """The coded concepts, named once per idea. In full they would fill a small model's context."""
    sides: dict[str, set[str]] = {}
    for concept in map(BY_NAME.__getitem__, names):
        if concept.family != CLASSICAL_FAMILY:
            sides.setdefault(concept.idea, set()).add(concept.side)
    return {
        "difference": [idea for idea, has in sides.items() if "difference" in has],
        "each": [idea for idea, has in sides.items() if has == {"own", "their"}],
        "both": [idea for idea, has in sides.items() if "both" in has],
    }
