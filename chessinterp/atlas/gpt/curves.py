"""Rows of a view as curves."""

from collections.abc import Sequence

from chessinterp.atlas.charts import Series, Tone
from chessinterp.atlas.records import Row

TONES: tuple[Tone, ...] = ("main", "second", "third", "fourth")
MAX_MARKED_POINTS = 15


def curve(label: str, rows: Sequence[Row], x: str, y: str, tone: Tone = "main") -> Series:
    known = sorted((float(row[x]), row[y]) for row in rows if row[y] is not None)
    across, up = [point[0] for point in known], [point[1] for point in known]
    if tone == "baseline":
        return Series(label, across, up, "dashed", tone)
    return Series(label, across, up, "marked" if len(known) <= MAX_MARKED_POINTS else "line", tone)


def having(rows: Sequence[Row], **values: object) -> list[Row]:
    return [row for row in rows if all(row[name] == value for name, value in values.items())]
