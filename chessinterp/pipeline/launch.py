"""Runs the Dagster jobs from the command line, in this process."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import uuid4

import dagster as dg
from sqlalchemy.exc import OperationalError

from chessinterp.errors import ChessinterpError
from chessinterp.pipeline.graph import definitions
from chessinterp.pipeline.home import open_instance
from chessinterp.pipeline.runtime import COMMAND_TAG, LAUNCH_TAG
from chessinterp.settings.model import Settings
from chessinterp.store.warehouse import Warehouse

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass(frozen=True)
class Launcher:
    command: str
    settings: Settings
    warehouse: Warehouse
    launch_id: str = field(default_factory=lambda: uuid4().hex)

    def launch(
        self,
        job: str,
        assets: Sequence[str] | None = None,
        force: bool = False,
        tags: Mapping[str, str] | None = None,
        explainers: Sequence[str] = (),
    ) -> None:
        """All of a job, or some of its assets. `explainers` are added to the partitions."""
        given = self.settings.model_dump(mode="json", exclude_unset=True)
        overrides = json.dumps(given | {"warehouse": str(self.warehouse.folder)})
        resources = {"runtime": {"config": {"force": force, "overrides": overrides}}}
        job_definition = definitions().resolve_job_def(job)
        try:
            with open_instance(self.warehouse, list(explainers)) as instance:
                outcome = job_definition.execute_in_process(
                    run_config={"resources": resources, **_QUIET},
                    instance=instance,
                    asset_selection=[dg.AssetKey(name) for name in assets] if assets else None,
                    tags={COMMAND_TAG: self.command, LAUNCH_TAG: self.launch_id, **(tags or {})},
                )
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        except dg.DagsterError as error:
            # Dagster wraps what an asset raises; a failed check is an error of its own.
            raise _cause(error) from None
        except OperationalError as error:
            raise ChessinterpError(f"Cannot write Dagster's history: {error.orig}.") from None
        if not outcome.success:
            raise KeyboardInterrupt


def _cause(error: dg.DagsterError) -> BaseException:
    if isinstance(error.__cause__, ChessinterpError):
        return error.__cause__
    if type(error).__name__ == "DagsterAssetCheckFailedError":
        return ChessinterpError(f"{error}. `chessinterp ui` has the details.")
    return error
