"""A section of the report, and how its figures and text are written."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

DEFAULT_EXPLAINER = "formula"
KIND_ORDER = "list_position(['factor', 'pair', 'fc0', 'skip', 'fc1', 'all'], kind)"
NOTHING = "-"

_MARKUP = re.compile(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])")

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Section:
    title: str
    text: str  # Markdown: what the table shows
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    command: str  # the one that makes its results

    def markdown(self, level: int = 2) -> str:
        heading = f"{'#' * level} {self.title}"
        if not self.rows:
            return f"{heading}\n\nNo results yet. `{self.command}` makes them."
        return f"{heading}\n\n{self.text}\n\n{table(self.header, self.rows)}"


def of_columns(
    title: str, text: str, columns: Mapping[str, str], rows: Iterable[Row], command: str
) -> Section:
    """`columns` gives each heading's key in the rows."""
    cells = [[row[key] for key in columns.values()] for row in rows]
    return Section(title, text, list(columns), cells, command)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [" | ".join(plain(figure(value)) for value in row) for row in (header, *rows)]
    lines.insert(1, " | ".join(["---", *["--:"] * (len(header) - 1)]))
    return "\n".join(f"| {line} |" for line in lines)


def plain(text: str) -> str:
    """A name from a file, a person or a model stays text."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def figure(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return NOTHING if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def with_interval(row: Row | None, name: str) -> str:
    if row is None:
        return NOTHING
    return "{:.3f} ({:.3f} to {:.3f})".format(*(row[name + end] for end in ("", "_low", "_high")))


def elo_with_interval(row: Row | None) -> str:
    def elo(end: str) -> str:
        assert row is not None
        if row[f"elo{end}"] is None:
            return "+∞" if row[f"score{end}"] else "-∞"
        return f"{round(row[f'elo{end}']):+}"

    return NOTHING if row is None else f"{elo('')} ({elo('_low')} to {elo('_high')})"


def command(name: str, explainer: str) -> str:
    flag = [] if explainer == DEFAULT_EXPLAINER else ["--explainer", explainer]
    return shlex.join(["chessinterp", name, *flag])
