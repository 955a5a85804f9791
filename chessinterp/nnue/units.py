"""The units of a net, and their names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Literal

from chessinterp.errors import ChessinterpError

Kind = Literal["factor", "pair", "fc0", "skip", "fc1"]

STACKS = 8
FC0_WIDTH = 16  # the last output feeds only the skip
FC1_WIDTH = 32
ACCUMULATOR = "accumulator"


@dataclass(frozen=True)
class Unit:
    name: str
    kind: Kind
    index: int  # its column in its layer; a skip unit is the last column of fc0
    stack: int | None = None

    @property
    def signed(self) -> bool:
        return self.kind not in ("pair", "fc1")

    @property
    def population(self) -> str:
        """Units of one population have the same samples."""
        return ACCUMULATOR if self.stack is None else f"s{self.stack}"

    @property
    def layer_group(self) -> str:
        """The units among which its specificity is ranked."""
        return f"{self.population}/{'fc0' if self.kind == 'skip' else self.kind}"


def units_of_width(width: int) -> tuple[Unit, ...]:
    """Every unit of a net with this accumulator width. A unit's inputs come before it."""
    half = width // 2
    units = [Unit(f"factor_{'ab'[j // half]}{j % half:02}", "factor", j) for j in range(width)]
    units += [Unit(f"pair_{j:02}", "pair", j) for j in range(half)]
    for stack in range(STACKS):
        units += [Unit(f"s{stack}_fc0_{j:02}", "fc0", j, stack) for j in range(FC0_WIDTH - 1)]
        units += [Unit(f"s{stack}_skip", "skip", FC0_WIDTH - 1, stack)]
        units += [Unit(f"s{stack}_fc1_{j:02}", "fc1", j, stack) for j in range(FC1_WIDTH)]
    return tuple(units)


# The units that the warehouse's views and the pipeline's partitions are laid out for.
SMALL_NET_UNITS = units_of_width(128)


def unit_named(name: str, units: Sequence[Unit] = SMALL_NET_UNITS) -> Unit:
    for unit in units:
        if unit.name == name:
            return unit
    raise _unknown_unit(name, units)


def select_units(units: Sequence[Unit], patterns: str) -> list[Unit]:
    """The units that match any of some comma-separated globs, in the net's order."""
    chosen: set[Unit] = set()
    for pattern in map(str.strip, patterns.split(",")):
        matches = {unit for unit in units if fnmatchcase(unit.name, pattern)}
        if not matches:
            raise _unknown_unit(pattern, units)
        chosen |= matches
    return [unit for unit in units if unit in chosen]


def _unknown_unit(name: str, units: Sequence[Unit]) -> ChessinterpError:
    close = get_close_matches(name[:40], [unit.name for unit in units], n=1, cutoff=0.75)
    hint = f"Did you mean {close[0]}?" if close else "Names look like pair_07 or s3_fc1_12."
    return ChessinterpError(f"No unit matches {name[:40]!r}. {hint}")


def by_population(units: Iterable[Unit]) -> dict[str, list[Unit]]:
    groups: dict[str, list[Unit]] = {}
    for unit in units:
        groups.setdefault(unit.population, []).append(unit)
    return groups
