"""What the `chessinterp gpt` commands print."""

from typing import Any

from chessinterp.cli.output import say, say_table
from chessinterp.store.warehouse import Warehouse

_MEASURES = ("accuracy", "top1_legal", "legal_mass", "entropy", "loss")
_REPLIES_SHOWN = 5
_PUZZLES = """
SELECT theme, puzzles, solved, solved_legal_only, frequency, chance FROM gpt_puzzles_solved
WHERE theme IN ('all', 'fork', 'pin', 'skewer', 'discoveredAttack', 'mate') ORDER BY puzzles DESC
"""
_PROBES = """
SELECT probe || CASE WHEN target = 'all' THEN '' ELSE ' ' || target END AS probe, measure, layer,
    value, untrained_best AS untrained, shuffled, majority
FROM gpt_probes
WHERE chosen AND view = ? AND coalesce(moves_ahead, 0) = 0 AND solution_moves IS NULL AND (
    target = 'all' OR probe IN ('material', 'tactic')
    OR probe IN ('castling', 'en_passant', 'turn') AND measure = 'balanced_accuracy')
ORDER BY probe = 'tactic', 1, 2
"""
_INTERVENTIONS = """
SELECT target, first(cases) AS cases,
    first(success) FILTER (method = 'probe') AS edited,
    first(success) FILTER (method = 'none') AS unedited,
    first(success) FILTER (method = 'random') AS random,
    first(success) FILTER (method = 'random_shaped') AS random_shaped,
    first(CASE experiment WHEN 'board' THEN damaged_squares ELSE top1_legal END)
        FILTER (method = 'probe') AS side_effect
FROM gpt_interventions WHERE experiment = ? AND role = 'test' AND chosen
GROUP BY target ORDER BY cases DESC, target
"""


def stored_measures(warehouse: Warehouse) -> dict[str, Any]:
    """In the form that `gpt eval --games` gives."""
    overall = warehouse.rows("SELECT * FROM gpt_evaluation WHERE move_number IS NULL")
    rows = {row["predictor"]: row for row in overall}
    model, baseline = ({m: rows[name][m] for m in _MEASURES} for name in ("model", "frequency"))
    return model | {"positions": rows["model"]["positions"], "frequency_baseline": baseline}


def say_measures(measures: dict[str, Any]) -> None:
    model = f" by the {measures['model']} model" if "model" in measures else ""
    say(f"Next move{model}, over {measures['positions']:,} positions:")
    rows = {"model": measures, "frequency baseline": measures["frequency_baseline"]}
    table = [(name, *(row[m] for m in _MEASURES)) for name, row in rows.items() if row]
    say_table(("", *_MEASURES), table)
    for what, count in measures.get("left_out", {}).items():
        say(f"Left out, as {what.replace('_', ' ')}: {count:,}")


def say_stages(warehouse: Warehouse, stages: list[str]) -> None:
    (model,) = warehouse.rows("SELECT * FROM gpt_model")
    say(
        "Model: {preset}, {layers} layers of width {width}, {parameters:,} parameters, trained on "
        "{tokens:,} moves of {games:,} games ({seconds:,.0f} s on {device}).".format(**model)
    )
    sections = {
        "gpt_model": _say_training,
        "gpt_evaluation": _say_evaluation,
        "gpt_probes": _say_probes,
        "gpt_interventions": _say_interventions,
    }
    for stage in stages:
        say()
        sections[stage](warehouse)
    if stages != ["gpt_model"]:
        say(
            "\nCurves and boards: `chessinterp serve`. Figures: the gpt_* views, `chessinterp sql`."
        )


def _say_rows(title: str, rows: list[dict[str, Any]], last: str | None = None) -> None:
    """`last` renames the last column."""
    say(title)
    *first, final = rows[0]
    say_table([*first, last or final], [list(row.values()) for row in rows])


def _say_training(warehouse: Warehouse) -> None:
    rows = warehouse.rows("SELECT * FROM gpt_training ORDER BY tokens DESC LIMIT 1")
    _say_rows("Loss at the end, in nats per move:", rows)
    say("\nNext: `chessinterp gpt run` evaluates, probes and intervenes on it.")


def _say_evaluation(warehouse: Warehouse) -> None:
    say_measures(stored_measures(warehouse))
    replies = warehouse.rows("SELECT * FROM gpt_replies ORDER BY probability DESC")[:_REPLIES_SHOWN]
    say("Replies to 1. e4: " + ", ".join(f"{r['move']} {r['probability']:.0%}" for r in replies))
    if puzzles := warehouse.rows(_PUZZLES):
        _say_rows("\nTest puzzles solved:", puzzles)
    else:
        say("No puzzles were tried: give --puzzles SRC with --puzzle-games SRC to `gpt run`.")


def _say_probes(warehouse: Warehouse) -> None:
    title = "Probes on test games, as mine/theirs, at the layer chosen on validation games:"
    _say_rows(title, warehouse.rows(_PROBES, ["mine_theirs"]))
    board = [row for row in warehouse.rows(_PROBES, ["white_black"]) if row["probe"] == "board"]
    _say_rows("\nThe board as white/black:", board)


def _say_interventions(warehouse: Warehouse) -> None:
    if edits := warehouse.rows(_INTERVENTIONS, ["board"]):
        _say_rows("Top move legal on the edited board:", edits, "damaged_squares")
    else:
        say("No board was edited: the model made no legal move that an edit could forbid.")
    if steered := warehouse.rows(_INTERVENTIONS, ["tactic"]):
        _say_rows("\nPuzzles solved when steered towards their theme:", steered, "top1_legal")
    else:
        say("No tactic was steered: that takes some hundreds of puzzles with their games.")
