"""The sensor and the nightly schedule. Both fill the configured explainer's atlas in one run."""

from collections.abc import Sequence

import dagster as dg

from chessinterp.errors import ChessinterpError
from chessinterp.nnue.units import SMALL_NET_UNITS, Unit
from chessinterp.pipeline.explainers import driver_for
from chessinterp.pipeline.liveness import fail_killed_runs
from chessinterp.pipeline.main_job import unfinished
from chessinterp.pipeline.partitions import EXPLAINERS, range_tags
from chessinterp.pipeline.run import Run, SilentReporter
from chessinterp.pipeline.runtime import Runtime

NIGHTLY = "0 2 * * *"
SENSOR_SECONDS = 30
MAX_FAILED_RUNS = 3
FILL_TAG = "chessinterp/fills"  # its value is the explainer

_UNFINISHED_RUNS = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]
_AFTER_PREPARATION = [
    dg.AssetKey(name) for name in ("hypotheses", "scores", "audits", "replacement", "atlas")
]

FILL = dg.define_asset_job(
    "fill",
    dg.AssetSelection.groups("corpus", "net") | dg.AssetSelection.assets(*_AFTER_PREPARATION),
    description="All that one explainer's atlas lacks. Finished work is skipped.",
)


class NotNowError(ChessinterpError):
    """Why a tick starts no run."""


@dg.sensor(
    job=FILL, minimum_interval_seconds=SENSOR_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING
)
def explainer_changed(context: dg.SensorEvaluationContext, runtime: Runtime) -> dg.SensorResult:
    """Starts one backfill when the setting `explainer` changes."""
    fail_killed_runs(context.instance)
    try:
        run = _planning_run(runtime)
        explainer = run.settings.explainer
        # With no earlier tick to go by, an explainer that has run before is no change.
        if explainer == context.cursor or (not context.cursor and _has_run(run, explainer)):
            return dg.SensorResult(skip_reason=f"The explainer is {explainer}.", cursor=explainer)
        missing = _backlog(run)
    except ChessinterpError as error:
        return dg.SensorResult(skip_reason=str(error))  # the change is still to be acted on
    if not missing:
        return dg.SensorResult(skip_reason=f"{explainer} is up to date.", cursor=explainer)
    return dg.SensorResult([_request(context.instance, run, missing)], cursor=explainer)


@dg.schedule(job=FILL, cron_schedule=NIGHTLY, default_status=dg.DefaultScheduleStatus.RUNNING)
def nightly_fill(
    context: dg.ScheduleEvaluationContext, runtime: Runtime
) -> dg.RunRequest | dg.SkipReason:
    """Fills the configured explainer's missing and stale units, and skips if there are none."""
    fail_killed_runs(context.instance)
    try:
        run = _planning_run(runtime)
        explainer = run.settings.explainer
        if not (missing := _backlog(run)):
            return dg.SkipReason(f"{explainer} is up to date.")
        _check_earlier_fills(context.instance, run)
    except ChessinterpError as error:
        return dg.SkipReason(str(error))
    return _request(context.instance, run, missing)


def _planning_run(runtime: Runtime) -> Run:
    run = Run(runtime.settings(), runtime.warehouse(), "", SilentReporter())
    if run.warehouse.ledger().get("games") is None:
        raise NotNowError("The warehouse has no games yet. Start with `chessinterp run`.")
    return run


def _has_run(run: Run, explainer: str) -> bool:
    query = "SELECT 1 FROM lineage WHERE asset = 'hypotheses' AND starts_with(partition, ?) LIMIT 1"
    return bool(run.warehouse.rows(query, [f"{explainer}|"]))


def _backlog(run: Run) -> Sequence[Unit]:
    explainer = run.settings.explainer
    driver_for(explainer, run.settings).check(run.settings)
    if not _is_prepared(run):
        return SMALL_NET_UNITS  # the positions have changed, and everything with them
    return unfinished(run, explainer, SMALL_NET_UNITS)


def _check_earlier_fills(instance: dg.DagsterInstance, run: Run) -> None:
    explainer = run.settings.explainer
    records = instance.get_run_records(dg.RunsFilter(tags={FILL_TAG: explainer}), MAX_FAILED_RUNS)
    statuses = [record.dagster_run.status for record in records]
    if statuses and statuses[0] in _UNFINISHED_RUNS:
        raise NotNowError(f"A run is already filling {explainer}.")
    if statuses != [dg.DagsterRunStatus.FAILURE] * MAX_FAILED_RUNS:
        return
    progress_since = run.warehouse.rows(
        "SELECT 1 FROM lineage WHERE starts_with(partition, ?) AND epoch(committed_at) > ? LIMIT 1",
        [f"{explainer}|", records[-1].create_timestamp.timestamp()],
    )
    if not progress_since:
        raise NotNowError(
            f"The last {MAX_FAILED_RUNS} runs for {explainer} failed without finishing a unit. "
            "Mend the cause and finish one with `chessinterp run`; the schedule then goes on."
        )


def _is_prepared(run: Run) -> bool:
    return run.warehouse.ledger().get("probes") is not None


def _request(instance: dg.DagsterInstance, run: Run, missing: Sequence[Unit]) -> dg.RunRequest:
    explainer = run.settings.explainer
    instance.add_dynamic_partitions(str(EXPLAINERS.name), [explainer])
    tags = {FILL_TAG: explainer, **range_tags(explainer, missing[0], missing[-1])}
    # Current positions are left alone: a source that has grown must not start paid work unasked.
    return dg.RunRequest(
        tags=tags, asset_selection=_AFTER_PREPARATION if _is_prepared(run) else None
    )
