"""Charts as small SVG or HTML, coloured by the stylesheet so that they follow dark mode.

A plotting library takes about 0.1 s and 30 KB for a chart, and the atlas has over a thousand.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from chessinterp.atlas.formats import short
from chessinterp.atlas.rendering import macro

Tone = Literal["main", "second", "third", "fourth", "baseline"]

WIDTH, HEIGHT = 400, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 14, 10, 40
_TICKS = 5
_ROUND_STEPS = (1, 2, 5, 10)
_PADDING = 0.03  # of an axis, so that no point lies on its frame
_FLAT = 1e-9  # a range narrower than this share of its values is drawn as one value


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    start: float  # where low and high lie in the picture
    end: float

    @classmethod
    def covering(cls, label: str, values: ArrayLike, start: float, end: float) -> "Axis":
        known = np.asarray(values, np.float64)
        known = known[np.isfinite(known)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
        size = max(abs(low), abs(high)) or 1.0
        margin = _PADDING * (high - low) if high - low > _FLAT * size else size / 2
        return cls(label, low - margin, high + margin, start, end)

    def place(self, values: Any) -> Any:
        return self.start + (values - self.low) / (self.high - self.low) * (self.end - self.start)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / (_TICKS + 1)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in _ROUND_STEPS if power * factor >= rough)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(round(self.place(n * step), 1), short(n * step)) for n in steps]


@dataclass(frozen=True)
class Series:
    label: str  # empty to stay out of the legend
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "dashed", "points", "marked"] = "marked"  # marked: a line with points
    tone: Tone = "main"


@dataclass(frozen=True)
class Bar:
    label: str
    value: float | None
    low: float | None = None  # the ends of an interval
    high: float | None = None
    tone: Tone = "main"
    note: str = ""


def plot(
    series: Sequence[Series],
    x_label: str,
    y_label: str,
    y_covers: Sequence[float] = (),
    x_ticks: Sequence[tuple[float, str]] = (),
) -> Markup:
    """`y_covers` are values that the axis must reach, such as 0 and 1."""
    points = [np.array([each.x, each.y], np.float64) for each in series]
    points = [pair[:, np.isfinite(pair).all(axis=0)] for pair in points]
    xs, ys = np.concatenate([np.empty((2, 0)), *points], axis=1)
    x = Axis.covering(x_label, xs, _LEFT, WIDTH - _RIGHT)
    y = Axis.covering(y_label, [*ys, *y_covers], HEIGHT - _BOTTOM, _TOP)
    paths = []
    for each, (across, up) in zip(series, points, strict=True):
        placed = np.rint([x.place(across), y.place(up)]).astype(int).T.tolist()
        spots = [f"{left} {top}" for left, top in placed]
        if spots and each.style != "points":
            paths.append((f"{each.tone} line {each.style}", "M" + "L".join(spots)))
        if each.style in ("points", "marked"):
            dots = "".join(f"M{spot}h0" for spot in dict.fromkeys(spots))
            paths.append((f"{each.tone} dots {each.style}", dots))
    ticks = [(round(x.place(value), 1), text) for value, text in x_ticks] or x.ticks
    legend = [each for each in series if each.label]
    return macro("charts.html", "plot")(WIDTH, HEIGHT, x, y, ticks, y.ticks, paths, legend)


def histogram(edges: Sequence[float], counts: Sequence[int], x_label: str) -> Markup:
    """Counts are on a logarithmic scale, since the tails are what is explained."""
    decades = math.ceil(math.log10(max(*counts, 10)))
    x = Axis.covering(x_label, edges, _LEFT, WIDTH - _RIGHT)
    y = Axis("samples", -0.3, decades, HEIGHT - _BOTTOM, _TOP)  # a count of 1 still has a bar
    path = "".join(
        f"M{x.place(left) + 0.5:.1f} {y.start}V{y.place(math.log10(count)):.0f}"
        f"H{x.place(right) - 0.5:.1f}V{y.start}"
        for left, right, count in zip(edges, edges[1:], counts, strict=False)
        if count
    )
    ticks = [(round(y.place(power), 1), short(10**power)) for power in range(decades + 1)]
    paths = [("main columns", path)]
    return macro("charts.html", "plot")(WIDTH, HEIGHT, x, y, x.ticks, ticks, paths, [])


def bars(rows: Sequence[Bar], digits: int = 2, covers: Sequence[float] = ()) -> Markup:
    """Bars from zero, with their figures. Charts that are given the same `covers` share a scale."""
    ends = [end for row in rows for end in (row.value, row.low, row.high) if end is not None]
    low, high = min([0.0, *ends, *covers]), max([0.0, *ends, *covers])
    axis = Axis("", low, high if high > low else low + 1, 0, 100)
    return macro("charts.html", "bars")(rows, axis, digits)
