"""`chessinterp run --dry-run`: a prompt and the likely cost, without a call."""

from collections.abc import Sequence

from chessinterp.cli.output import say, say_table
from chessinterp.errors import ChessinterpError
from chessinterp.explainers.llm.estimate import Estimate, estimate_run
from chessinterp.nnue.units import Unit
from chessinterp.pipeline.drivers.model import ModelDriver
from chessinterp.pipeline.explainers import driver_for
from chessinterp.pipeline.launch import Launcher
from chessinterp.pipeline.run import Run, SilentReporter
from chessinterp.pipeline.stages.hypotheses import unexplained
from chessinterp.settings.model import Settings
from chessinterp.store.warehouse import Warehouse


def show_dry_run(settings: Settings, units: Sequence[Unit], force: bool) -> None:
    driver = driver_for(settings.explainer, settings)
    if not isinstance(driver, ModelDriver):
        raise ChessinterpError(
            f"--dry-run is for language models, and {settings.explainer} makes no calls. "
            "Name one with --explainer."
        )
    warehouse = Warehouse.open(settings.warehouse, create=True)
    Launcher("run --dry-run", settings, warehouse).launch("prepare")
    run = Run(settings, warehouse, "", SilentReporter(), force)
    estimate = estimate_run(unexplained(run, settings.explainer, units), driver.prompter(run))
    if estimate is None:
        say("Nothing to ask: the selected units are up to date, dead or short of samples.")
        return
    for role, content in estimate.prompt.messages:
        say(f"--- {role} ---\n{content}\n")
    _say_estimate(estimate, settings, driver.variant.model)


def _say_estimate(estimate: Estimate, settings: Settings, model: str) -> None:
    say(f"--- estimate ---\nAbove is the first prompt for {estimate.unit.name}. No call was made.")
    say(f"{settings.explainer} has {estimate.units} live units to explain:")
    cases = {"one short round each": estimate.least, "all rounds, longest replies": estimate.most}
    say_table(
        ["", "calls", "input tokens", "output tokens", "cost"],
        (
            [case, use.calls, use.input_tokens, use.output_tokens, _dollars(use.dollars)]
            for case, use in cases.items()
        ),
    )
    say("Tokens are estimated from characters. Replies that are already stored will cost nothing.")
    cap = f"{settings.max_calls:,}"
    if model in settings.prices:
        say(f"A run stops at {cap} calls or ${settings.max_dollars:g}.")
    else:
        say(f"{model} has no price in the setting `prices`: only the cap on calls, {cap}, applies.")


def _dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 1 else f"${amount:.4f}"
