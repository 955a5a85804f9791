"""games -> gpt_dataset -> gpt_model -> gpt_evaluation, gpt_probes -> gpt_interventions"""

from typing import Any

import dagster as dg

from chessinterp.pipeline.metadata import described, outcome
from chessinterp.pipeline.runtime import Runtime
from chessinterp.store.tables import gpt as tables

_MEASURED = ["gpt_dataset", "gpt_puzzles", "gpt_model"]
_OVERALL = "FILTER (predictor = 'model' AND move_number IS NULL)"
_BOARD = "FILTER (chosen AND probe = 'board' AND view = 'mine_theirs' AND measure = 'accuracy')"
_EDITS = "chosen AND role = 'test' AND target = 'all'"

Outcome = dg.MaterializeResult[Any]


@dg.asset(deps=["games"], group_name="gpt", **described(tables.GPT_DATASET))
def gpt_dataset(context: dg.AssetExecutionContext, runtime: Runtime) -> Outcome:
    from chessinterp.pipeline.stages.gpt_data import build_dataset

    with runtime.open(context) as run:
        computed = build_dataset(run)
    figures = {role: f"count(*) FILTER (role = '{role}')" for role in ("train", "test")}
    return dg.MaterializeResult(metadata=outcome(run.warehouse, "gpt_dataset", computed, **figures))


@dg.asset_check(asset="gpt_dataset", blocking=True)
def no_game_in_two_roles(runtime: Runtime) -> dg.AssetCheckResult:
    """ChessGPT is never tested on a game that it may have been trained on."""
    (counts,) = runtime.warehouse().rows(
        "SELECT count(*) - count(DISTINCT game_id) AS repeated_games FROM gpt_dataset"
    )
    return dg.AssetCheckResult(passed=not counts["repeated_games"], metadata=counts)


@dg.asset(deps=["games"], group_name="gpt", **described(tables.GPT_PUZZLES))
def gpt_puzzles(context: dg.AssetExecutionContext, runtime: Runtime) -> Outcome:
    from chessinterp.pipeline.stages.gpt_data import build_puzzles

    with runtime.open(context) as run:
        computed = build_puzzles(run)
    return dg.MaterializeResult(metadata=outcome(run.warehouse, "gpt_puzzles", computed))


@dg.asset(deps=["gpt_dataset"], group_name="gpt", **described(tables.GPT_MODEL))
def gpt_model(context: dg.AssetExecutionContext, runtime: Runtime) -> Outcome:
    from chessinterp.pipeline.stages.gpt import build_model

    with runtime.open(context) as run:
        computed = build_model(run)
    figures = {name: f"first({name})" for name in ("preset", "parameters", "tokens")}
    return dg.MaterializeResult(metadata=outcome(run.warehouse, "gpt_model", computed, **figures))


@dg.asset(deps=_MEASURED, group_name="gpt", **described(tables.GPT_EVALUATION))
def gpt_evaluation(context: dg.AssetExecutionContext, runtime: Runtime) -> Outcome:
    from chessinterp.pipeline.stages.gpt import build_evaluation

    with runtime.open(context) as run:
        computed = build_evaluation(run)
    figures = {name: f"first({name}) {_OVERALL}" for name in ("accuracy", "top1_legal")}
    metadata = outcome(run.warehouse, "gpt_evaluation", computed, **figures)
    return dg.MaterializeResult(metadata=metadata)


@dg.asset(deps=_MEASURED, group_name="gpt", **described(tables.GPT_PROBES))
def gpt_probes(context: dg.AssetExecutionContext, runtime: Runtime) -> Outcome:
    from chessinterp.pipeline.stages.gpt import build_gpt_probes

    with runtime.open(context) as run:
        computed = build_gpt_probes(run)
    figures = {"board": f"first(value) {_BOARD}", "untrained": f"first(untrained_best) {_BOARD}"}
    return dg.MaterializeResult(metadata=outcome(run.warehouse, "gpt_probes", computed, **figures))


@dg.asset(deps=[*_MEASURED, "gpt_probes"], group_name="gpt", **described(tables.GPT_INTERVENTIONS))
def gpt_interventions(context: dg.AssetExecutionContext, runtime: Runtime) -> Outcome:
    from chessinterp.pipeline.stages.gpt import build_interventions

    with runtime.open(context) as run:
        computed = build_interventions(run)
    figures = {
        f"legal_after_{method}_edit": f"first(success) FILTER ({_EDITS} AND method = '{method}')"
        for method in ("probe", "random")
    }
    metadata = outcome(run.warehouse, "gpt_interventions", computed, **figures)
    return dg.MaterializeResult(metadata=metadata)
