# chessinterp copies this file into WAREHOUSE/dagster, and makes that folder DAGSTER_HOME.
telemetry:
  enabled: false

event_log_storage:
  module: chessinterp.pipeline.event_log
  class: EngineReusingEventLog
  config:
    base_dir:
      env: DAGSTER_HOME

concurrency:
  runs:
    # A run already uses every core.
    max_concurrent_runs: 1
