"""`chessinterp score`: a person's own scorer through the same tests."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from chessinterp.cli import options
from chessinterp.cli.output import cell, say, say_table
from chessinterp.cli.show import show
from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.verdicts import MEASURES, SOLVED_CRITERIA
from chessinterp.nnue.units import unit_named

if TYPE_CHECKING:
    from chessinterp.hypotheses.record import Hypothesis


def score(
    unit: options.UnitName,
    scorer: Annotated[
        Path, Argument(metavar="SCORER.py", help="Defines f(board, perspective, c).")
    ],
    submit: Annotated[
        str | None,
        Option(
            metavar="NAME", help="Go on to confirmation and audit, and publish under this name."
        ),
    ] = None,
    description: Annotated[
        str | None, Option(metavar="TEXT", help="The sentence.  [default: f's docstring]")
    ] = None,
    as_json: options.AsJson = False,
    net: options.NetPath = None,
    engine: options.EnginePath = None,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Test your own scorer on the selection split, beside the baselines."""
    chosen = unit_named(unit)
    settings, store = options.open_warehouse(warehouse=warehouse, engine=engine, net=net)
    hypothesis = _hypothesis(scorer, description, must_fit=submit is not None)
    from chessinterp.store.nets import check_same_net
    from chessinterp.store.trying import try_in_warehouse

    check_same_net(store, settings.net)
    record = try_in_warehouse(store, chosen, hypothesis, settings.engine)
    if record["status"] == "failed":
        if as_json:
            print(json.dumps(record, indent=2))
        raise ChessinterpError(f"{scorer}: {record['error']}")
    if submit is not None:
        from chessinterp.pipeline.submitting import publish_submission

        published = publish_submission(settings, store, submit, chosen, hypothesis)
        record = {**published, "split": "confirmation", "selection": record}
    if as_json:
        print(json.dumps(record, indent=2))
    elif submit is not None:
        show(unit, submit, warehouse=settings.warehouse)
    else:
        _say_record(record)
        say("\nTo send it through confirmation and audit, add --submit NAME.")


def _hypothesis(path: Path, description: str | None, must_fit: bool) -> "Hypothesis":
    from chessinterp.explainers.llm.reply import tidy_sentence
    from chessinterp.hypotheses.scorer_file import read_scorer

    hypothesis = read_scorer(path)
    sentence = hypothesis.description if description is None else description
    try:
        return replace(hypothesis, description=tidy_sentence(sentence))
    except ValueError as error:
        if must_fit or description is not None:
            raise ChessinterpError(f"The description: {error}. Use --description.") from None
        return hypothesis


def _say_record(record: dict[str, Any]) -> None:
    say(f"{record['unit']} on the selection split: {record['status']}\n")
    rows = {"your scorer": record}
    for name, baseline in record["baselines"].items():
        rows[f"{name}: {baseline['concept']}" if baseline["concept"] else name] = baseline
    needs = {each.measure: f"{each.relation} {each.threshold}" for each in SOLVED_CRITERIA}
    table = [[name, row["status"], *(row[m] for m in MEASURES)] for name, row in rows.items()]
    table.append(["solved needs", "", *(needs.get(measure, "") for measure in MEASURES)])
    say_table(["", "status", *MEASURES], table)
    say(
        f"\n  {record['nodes']} nodes and {record['numbers']} distinct numbers; within the size "
        f"budget: {cell(record['within_budget'])}."
    )
    if record["near_threshold"]:
        say(f"  Within noise of a threshold: {', '.join(record['near_threshold'])}.")
    _say_counterexamples(record["counterexamples"])


def _say_counterexamples(mistakes: dict[str, Any]) -> None:
    def position(row: dict[str, Any]) -> str:
        return f"{row['fen']}, for {'White' if row['white_perspective'] else 'Black'}"

    say("\nCounterexamples, with f calibrated to the activation")
    for row in (*mistakes["too_high"], *mistakes["too_low"]):
        say(f"  predicted {row['predicted']:.0f}, is {row['activation']:.0f}: {position(row)}")
    for row in mistakes["edits"]:
        say(
            f"  predicted {row['predicted_change']:+.0f}, is {row['activation_change']:+.0f} for "
            f"{row['edit']}:\n    {position(row)}"
        )
