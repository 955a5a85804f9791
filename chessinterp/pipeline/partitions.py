"""Explainer × unit: the partitions of `hypotheses`, `scores` and `audits`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import dagster as dg

from chessinterp.nnue.units import SMALL_NET_UNITS, Unit


class _RangeRememberingPartitions(dg.MultiPartitionsDefinition):
    """Dagster lists a run's whole range again for each partition that is given metadata, which
    takes five seconds an asset. One explainer's range never changes, so it is listed once."""

    def __init__(self, dimensions: Mapping[str, dg.PartitionsDefinition]):
        super().__init__(dimensions)
        self._listed: dict[dg.PartitionKeyRange, Sequence[str]] = {}

    def get_partition_keys_in_range(  # type: ignore[override]  # as Dagster's own does
        self, partition_key_range: dg.PartitionKeyRange, dynamic_partitions_store: Any = None
    ) -> Sequence[str]:
        if partition_key_range in self._listed:
            return list(self._listed[partition_key_range])
        keys = super().get_partition_keys_in_range(partition_key_range, dynamic_partitions_store)
        if len(units_by_explainer(partition_key_range)) == 1:
            self._listed = {partition_key_range: tuple(keys)}
        return keys


EXPLAINERS = dg.DynamicPartitionsDefinition(name="explainer")
UNITS = dg.StaticPartitionsDefinition([unit.name for unit in SMALL_NET_UNITS])
EXPLAINER_AND_UNIT = _RangeRememberingPartitions({"explainer": EXPLAINERS, "unit": UNITS})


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
