"""The check that keeps the held-out splits from the language models."""

import dagster as dg

from chessinterp.pipeline.partitions import units_by_explainer
from chessinterp.pipeline.runtime import Runtime
from chessinterp.store.call_log import boards_shown

_LEAKS_LISTED = 20


@dg.asset_check(asset="hypotheses", blocking=True)
def prompts_hold_no_held_out_board(
    context: dg.AssetCheckExecutionContext, runtime: Runtime
) -> dg.AssetCheckResult:
    """No prompt held a `confirmation` or `audit` board, and no first prompt a `selection` one."""
    with runtime.open(context) as run:
        step = context.op_execution_context
        partitioned = step.has_partition_key or step.has_partition_key_range
        explainers = list(units_by_explainer(step.partition_keys)) if partitioned else None
        shown = boards_shown(run.warehouse, explainers)
    metadata: dict[str, int | str] = {
        "calls_checked": shown.calls,
        "calls_with_a_leak": len(shown.leaks),
        "first_leaks": "; ".join(shown.leaks[:_LEAKS_LISTED]),
        **{f"{split}_boards": count for split, count in shown.by_split.items()},
    }
    return dg.AssetCheckResult(passed=not shown.leaks, metadata=metadata)
