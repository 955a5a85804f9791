# chessinterp copies this file into WAREHOUSE/dagster, and makes that folder DAGSTER_HOME.
telemetry:
  enabled: false
nux:  # the newsletter form on the first visit
  enabled: false

event_log_storage:
  module: chessinterp.pipeline.event_log
  class: EngineReusingEventLog
  config:
    base_dir:
      env: DAGSTER_HOME

# Stages log through Dagster. Capturing their output as well starts four processes for each run,
# which print tracebacks on Ctrl-C and hide the terminal from the progress bars.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

concurrency:
  runs:
    # A run already uses every core.
    max_concurrent_runs: 1
