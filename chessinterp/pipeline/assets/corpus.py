"""games -> positions -> splits"""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from chessinterp.pipeline.metadata import described, outcome
from chessinterp.pipeline.runtime import Runtime
from chessinterp.pipeline.stages.checks import leaks_between_splits
from chessinterp.pipeline.stages.ingest import ingest
from chessinterp.store.tables.corpus import GAMES, POSITIONS, SPLITS

_FIGURES: dict[str, dict[str, str]] = {
    "games": {"self_play": "count(*) FILTER (origin = 'selfplay')"},
    "positions": {
        "natural": "count(*) FILTER (provenance = 'natural')",
        "share_in_regime": "avg(in_regime::INT) FILTER (provenance = 'natural')",
    },
    "splits": {"positions_in_train": "sum(positions) FILTER (split = 'train')"},
}


@dg.multi_asset(
    specs=[
        dg.AssetSpec("games", group_name="corpus", **described(GAMES)),
        dg.AssetSpec("positions", deps=["games"], group_name="corpus", **described(POSITIONS)),
        dg.AssetSpec("splits", deps=["positions"], group_name="corpus", **described(SPLITS)),
    ]
)
def corpus(
    context: dg.AssetExecutionContext, runtime: Runtime
) -> Iterator[dg.MaterializeResult[Any]]:
    """One step, so that a bad source leaves all three as they were."""
    to_judge = context.job_def.graph.has_node_named("probes")
    with runtime.open(context) as run:
        computed = ingest(run, to_judge)
    for name, figures in _FIGURES.items():
        metadata = outcome(run.warehouse, name, computed, **figures)
        yield dg.MaterializeResult(asset_key=name, metadata=metadata)


@dg.asset_check(asset="splits", blocking=True)
def no_game_or_position_in_two_splits(runtime: Runtime) -> dg.AssetCheckResult:
    """Nothing that an explainer learns from may be among what it is tested on."""
    counts = leaks_between_splits(runtime.warehouse())
    return dg.AssetCheckResult(passed=not any(counts.values()), metadata=counts)
