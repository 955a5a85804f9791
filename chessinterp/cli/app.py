"""The list of commands."""

from typing import Annotated

import typer

from chessinterp import __version__
from chessinterp.cli import (
    behaviour,
    flag,
    gc,
    gpt,
    run,
    score,
    selfplay,
    serve,
    show,
    sql,
    tables,
    ui,
)

app = typer.Typer(
    help="Read chess neural networks unit by unit. Start with `chessinterp run`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"chessinterp {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


app.command()(run.run)
app.command()(run.ingest)
app.command()(selfplay.selfplay)
app.command()(behaviour.behaviour)
app.command()(behaviour.calibrate)
app.command()(behaviour.report)
app.command()(show.show)
app.command()(score.score)
app.command()(flag.flag)
app.command()(sql.sql)
app.command()(serve.serve)
app.command()(ui.ui)
app.command()(tables.trace)
app.command()(tables.predict)
app.command()(gc.gc)
app.add_typer(gpt.app, name="gpt")
