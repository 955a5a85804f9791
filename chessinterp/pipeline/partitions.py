"""Explainer × unit: the partitions of `hypotheses`, `scores` and `audits`."""

from collections.abc import Iterable

import dagster as dg

from chessinterp.nnue.units import SMALL_NET_UNITS, Unit

EXPLAINERS = dg.DynamicPartitionsDefinition(name="explainer")
UNITS = dg.StaticPartitionsDefinition([unit.name for unit in SMALL_NET_UNITS])
EXPLAINER_AND_UNIT = dg.MultiPartitionsDefinition({"explainer": EXPLAINERS, "unit": UNITS})


def units_by_explainer(keys: Iterable[str]) -> dict[str, list[Unit]]:
    """Units come in the net's order, in which a unit's inputs come before it."""
    names: dict[str, set[str]] = {}
    for key in keys:
        explainer, unit = key.split("|")
        names.setdefault(explainer, set()).add(unit)
    return {
        explainer: [unit for unit in SMALL_NET_UNITS if unit.name in chosen]
        for explainer, chosen in names.items()
    }


def range_tags(explainer: str, first: Unit, last: Unit) -> dict[str, str]:
    """The tags that make one run cover a range of partitions."""
    return {
        "dagster/asset_partition_range_start": f"{explainer}|{first.name}",
        "dagster/asset_partition_range_end": f"{explainer}|{last.name}",
    }
