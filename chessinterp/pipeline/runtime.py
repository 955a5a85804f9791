"""The one Dagster resource: it turns the launchpad's configuration into a `Run`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from pydantic import Field

from chessinterp.pipeline.liveness import hold_while_alive
from chessinterp.pipeline.reporters import LineReporter, terminal_reporter
from chessinterp.pipeline.run import Run
from chessinterp.settings.model import Settings, load_settings
from chessinterp.store.locks import in_use
from chessinterp.store.warehouse import Warehouse

Context = dg.AssetExecutionContext | dg.AssetCheckExecutionContext
COMMAND_TAG = "chessinterp/command"  # on runs that a terminal is watching
LAUNCH_TAG, BACKFILL_TAG = "chessinterp/launch", "dagster/backfill"


class Runtime(dg.ConfigurableResource):  # type: ignore[type-arg]
    force: bool = Field(
        default=False, description="Recompute the selected units even if they are up to date."
    )
    overrides: str = Field(
        default="{}",
        description='Settings for this run, as JSON, such as {"max_positions": 100000}.',
    )

    def settings(self) -> Settings:
        return load_settings(**json.loads(self.overrides))

    def warehouse(self) -> Warehouse:
        return Warehouse.open(self.settings().warehouse, create=True)

    @contextmanager
    def open(self, context: Context) -> Iterator[Run]:
        warehouse, watched = self.warehouse(), COMMAND_TAG in context.run.tags
        reporter = terminal_reporter() if watched else LineReporter(context.log.info)
        launch = context.run.tags.get(LAUNCH_TAG) or context.run.tags.get(BACKFILL_TAG)
        hold_while_alive(context.instance, context.run.run_id)
        with in_use(warehouse):
            yield Run(self.settings(), warehouse, context.run.run_id, reporter, self.force, launch)
