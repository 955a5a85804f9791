"""`chessinterp behaviour`, `chessinterp calibrate` and `chessinterp report`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from chessinterp.cli import options
from chessinterp.cli.output import say, say_table, warehouse_flag

if TYPE_CHECKING:
    from chessinterp.report.sections import Section
    from chessinterp.settings.model import Settings
    from chessinterp.store.warehouse import Warehouse


def behaviour(
    explainer: options.ExplainerName = None,
    openings: Annotated[
        int | None, Option(metavar="N", help="Openings of each match.  [default: 100]")
    ] = None,
    units: Annotated[
        str | None, Option(metavar="GLOB", help="The units to test again on other positions.")
    ] = None,
    engine: options.EnginePath = None,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Play matches, ablate categories, and test again on the engine's regime and synthetic boards.

    Finished work is skipped.
    """
    settings, opened = _launch("behaviour", **locals())
    from chessinterp.report import behaviour as sections

    for section in (sections.matches, sections.ablation, sections.regime, sections.robustness):
        _say_section(section(opened, settings.explainer))
    say(f"\nAll results: chessinterp report{warehouse_flag(settings.warehouse)}")


def calibrate(
    explainer: options.ExplainerName = None,
    units: Annotated[
        str | None, Option(metavar="GLOB", help="Such as 'pair_*'; by default all.")
    ] = None,
    engine: options.EnginePath = None,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Test the method: planted units, scorers on wrong units, a shuffled net, other seeds.

    It takes about three times as long as the explainer's run. Finished work is skipped.
    """
    settings, opened = _launch("calibrate", **locals())
    from chessinterp.report.calibration import SECTIONS

    for section in SECTIONS:
        _say_section(section(opened, settings.explainer))
    say(f"\nAll results: chessinterp report{warehouse_flag(settings.warehouse)}")


def report(explainer: options.ExplainerName = None, warehouse: options.WarehouseDir = None) -> None:
    """Print the warehouse's results as Markdown, with the commands that reproduce them."""
    from chessinterp.report.document import write_report

    settings, opened = options.open_warehouse(explainer=explainer, warehouse=warehouse)
    say(write_report(opened, settings.explainer))


def _launch(job: str, units: str | None, **flags: Any) -> tuple["Settings", "Warehouse"]:
    from chessinterp.nnue.units import SMALL_NET_UNITS, select_units

    settings, warehouse = options.open_warehouse(tested_units=units, **flags)
    select_units(SMALL_NET_UNITS, settings.tested_units)

    from chessinterp.pipeline.launch import Launcher

    launcher = Launcher(job, settings, warehouse)
    launcher.launch(job)
    launcher.launch("publish")
    return settings, warehouse


def _say_section(section: "Section") -> None:
    say(f"\n{section.title}" + ("" if section.rows else ": nothing to show."))
    if section.rows:
        say_table(section.header, section.rows)
