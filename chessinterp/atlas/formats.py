"""Numbers as the pages print them."""

import math

MISSING = "–"


def number(value: float | None, digits: int = 2, signed: bool = False) -> str:
    """Whole numbers keep no decimals, and nothing is printed as −0."""
    if value is None or math.isnan(value):
        return MISSING
    digits = 0 if isinstance(value, int) else digits
    sign = "+" if signed and round(value, digits) else ""
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def percent(share: float | None, digits: int = 0) -> str:
    return MISSING if share is None else f"{number(100.0 * share, digits)}%"


def short(value: float) -> str:
    """For the ticks of an axis."""
    text = f"{value / 1000:zg}k" if 10_000 <= abs(value) < 1e6 else f"{value:zg}"
    return text.replace("-", "−")
