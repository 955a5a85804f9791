"""Writes warehouse/dictionary.md from the schema: python -m chessinterp.store.dictionary"""

from collections.abc import Iterator
from pathlib import Path

from chessinterp.concepts.catalog import CONCEPTS
from chessinterp.store.schema import Table, View, relations

PAGE = Path("warehouse/dictionary.md")
_WIDE = 100  # columns
_CONCEPT_NAMES = {concept.name for concept in CONCEPTS}
_INTRODUCTION = """# Data dictionary

Every view of `chessinterp.duckdb`. The same texts are the database's comments, and
`DESCRIBE view` gives the types. `python -m chessinterp.store.dictionary` writes this page from
`chessinterp/store/tables/`.
"""


def _line(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _summarised(comments: dict[str, str]) -> Iterator[str]:
    """A wide view's columns, with those of the same meaning on one line."""
    concepts = "One per concept: see `concept_catalog`, or [the list](../docs/concepts.md)."
    by_meaning: dict[str, list[str]] = {}
    for name, comment in comments.items():
        by_meaning.setdefault(concepts if name in _CONCEPT_NAMES else comment, []).append(name)
    for meaning, (first, *others) in by_meaning.items():
        rest = f" … `{others[-1]}` ({len(others) + 1} columns)" if others else ""
        yield _line(f"`{first}`{rest}", meaning)


def _section(view: Table | View) -> Iterator[str]:
    comments = dict(view.comments)
    yield from (f"\n## {view.name}\n", view.description, "\n| Column | Meaning |", "|---|---|")
    if len(comments) > _WIDE:
        yield from _summarised(comments)
    else:
        yield from (_line(f"`{name}`", comment) for name, comment in comments.items())


def dictionary() -> str:
    views = [view for _, view in sorted(relations().items()) if view.public]
    lines = [_INTRODUCTION, "| View | Holds |", "|---|---|"]
    lines += [_line(f"[{view.name}](#{view.name})", view.description) for view in views]
    return "\n".join([*lines, *(line for view in views for line in _section(view)), ""])


if __name__ == "__main__":
    PAGE.write_text(dictionary(), encoding="utf-8")
