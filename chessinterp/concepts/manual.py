"""Writes the tables of docs/concepts.md from the catalog: python -m chessinterp.concepts.manual"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from chessinterp.concepts.catalog import CONCEPTS, FAMILIES

PAGE = Path("docs/concepts.md")
MARKER = "<!-- Generated from here on by `python -m chessinterp.concepts.manual`. -->"


def _family_table(family: str) -> Iterator[str]:
    concepts = [concept for concept in CONCEPTS if concept.family == family]
    yield f"\n### {family} ({len(concepts)})\n"
    yield "| Names | Meaning of the first |"
    yield "|---|---|"
    for _, group in groupby(concepts, lambda concept: concept.idea):
        related = list(group)
        names = ", ".join(f"`{concept.name}`" for concept in related)
        yield f"| {names} | {related[0].meaning} |"


def with_current_tables(page: str) -> str:
    lines = [line for family in FAMILIES for line in _family_table(family)]
    return "\n".join([page.partition(MARKER)[0] + MARKER, *lines, ""])


if __name__ == "__main__":
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
