"""The asset graph and its jobs. Every module in `assets` is collected."""

import warnings
from functools import cache

import dagster as dg

from chessinterp.pipeline import assets
from chessinterp.pipeline.runtime import Runtime

# Dagster's version is pinned, so its beta features cannot change under us.
warnings.filterwarnings("ignore", category=dg.BetaWarning)

_in_group = dg.AssetSelection.groups

JOBS = [
    dg.define_asset_job(
        "gpt",
        _in_group("corpus", "gpt"),
        description="From games to ChessGPT's evaluation, probes and interventions.",
    ),
    dg.define_asset_job(
        "prepare",
        _in_group("corpus", "net"),
        description="From games to activations, concepts and baselines.",
    ),
    dg.define_asset_job(
        "explain",
        _in_group("explanations"),
        description="Propose, score and audit hypotheses for some explainers and units.",
    ),
    dg.define_asset_job(
        "publish",
        _in_group("replacement", "atlas"),
        description="Replace the pairs by their stand-ins, and bring the atlas up to date.",
    ),
    dg.define_asset_job(
        "behaviour",
        _in_group("behaviour"),
        description="Matches, ablations, and tests on other positions, for the set explainer.",
    ),
    dg.define_asset_job(
        "calibrate",
        _in_group("calibration"),
        description="Tests of the method itself, for the set explainer.",
    ),
]


@cache
def definitions() -> dg.Definitions:
    from chessinterp.pipeline import automation  # it plans as the main job does, which needs this

    return dg.Definitions(
        assets=dg.load_assets_from_package_module(assets),
        asset_checks=dg.load_asset_checks_from_package_module(assets),
        jobs=[*JOBS, automation.FILL],
        sensors=[automation.explainer_changed],
        schedules=[automation.nightly_fill],
        resources={"runtime": Runtime()},
        # Stages spread their own work over processes; a process per step would only add imports.
        executor=dg.in_process_executor,
    )
