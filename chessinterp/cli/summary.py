"""What a run says when it ends."""

from chessinterp.cli.output import say, say_table, warehouse_flag
from chessinterp.report.behaviour import replacement
from chessinterp.settings.model import Settings
from chessinterp.store.figures import material_alone
from chessinterp.store.warehouse import Warehouse

_REJECTIONS_SHOWN = _FAILURES_SHOWN = 3
_VERDICTS = (
    "units",
    "confirmed",
    "solved",
    "partial",
    "unsolved",
    "failed",
    "undetermined",
    "dead",
)
_KIND_ORDER = "list_position(['factor', 'pair', 'fc0', 'skip', 'fc1', 'all'], kind)"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def say_corpus(warehouse: Warehouse) -> None:
    (n,) = warehouse.rows(
        """SELECT * FROM
        (SELECT count(*) AS games, count(*) FILTER (origin = 'selfplay') AS selfplay FROM games),
        (SELECT count(*) AS puzzles FROM puzzles),
        (SELECT sum(accepted) AS accepted, sum(rejected) AS rejected,
            sum(duplicates) AS duplicates, sum(filtered) AS filtered FROM sources)"""
    )
    selfplay = f" ({n['selfplay']:,} of them engine self-play)" if n["selfplay"] else ""
    others = {"puzzle": n["puzzles"], "listed position": n["accepted"] - n["games"] - n["puzzles"]}
    taken = "".join(f", {_counted(number, noun)}" for noun, number in others.items() if number)
    say(f"\nTaken: {_counted(n['games'], 'game')}{selfplay}{taken}.")
    left_out = "Left out: {rejected:,} rejected, {duplicates:,} repeated, {filtered:,} filtered."
    say(left_out.format(**n))
    for row in warehouse.rows("SELECT * FROM rejected_games LIMIT ?", [_REJECTIONS_SHOWN]):
        say("  {source}, number {game_number}: {reason}".format(**row))
    if n["rejected"] > _REJECTIONS_SHOWN:
        say("  The view rejected_games has the rest.")
    _say_positions(warehouse)


def _say_positions(warehouse: Warehouse) -> None:
    splits = warehouse.query("SELECT * FROM splits")
    natural = splits.filter(provenance="natural")
    total, naturals = (int(frame["positions"].sum()) for frame in (splits, natural))
    if naturals:
        share = f"{int(natural['in_regime'].sum()) / naturals:.1%}"
        detail = f"{naturals:,} natural, {share} of those in the engine's regime"
    else:
        detail = "none is natural, and units are judged on natural ones only"
    say(f"{_counted(total, 'position')}: {detail}.")


def say_run(
    settings: Settings, warehouse: Warehouse, computed: int, left: int, selected: int, audited: bool
) -> None:
    say_corpus(warehouse)
    current, rest = selected - computed - left, f"; {left} are still to do" if left else ""
    say(f"{computed} of {selected} selected units computed; {current} were up to date{rest}.")
    _say_calls(warehouse, settings.explainer)
    if not audited:
        _say_selection(warehouse, settings.explainer)
        return
    _say_verdicts(warehouse, settings.explainer)
    _say_baselines(warehouse)
    _say_replacement(warehouse)
    _say_next(settings, warehouse)


def _say_calls(warehouse: Warehouse, explainer: str) -> None:
    (n,) = warehouse.rows(
        """SELECT count(*) AS calls, count(*) FILTER (outcome <> 'ok') AS failed,
            coalesce(sum(input_tokens), 0) AS sent, coalesce(sum(output_tokens), 0) AS received,
            sum(cost) AS cost FROM llm_calls WHERE explainer = ?""",
        [explainer],
    )
    if n["calls"]:
        cost = "cost unknown" if n["cost"] is None else f"${n['cost']:,.4f}"
        say(
            f"All runs of {explainer}: {n['calls']:,} calls, {n['failed']:,} of them failed; "
            f"{n['sent']:,} tokens in and {n['received']:,} out; {cost}. See the view llm_calls."
        )
    for row in warehouse.rows(
        """SELECT error, count(*) AS rounds FROM hypotheses WHERE explainer = ? AND code IS NULL
        GROUP BY error ORDER BY rounds DESC, error LIMIT ?""",
        [explainer, _FAILURES_SHOWN],
    ):
        say("  {rounds:,} rounds gave no hypothesis: {error}".format(**row))


def _say_selection(warehouse: Warehouse, explainer: str) -> None:
    rows = warehouse.rows(
        f"""SELECT * FROM (
            SELECT coalesce(kind, 'all') AS kind, count(*) AS units,
                count(*) FILTER (status = 'solved') AS solved,
                count(*) FILTER (status = 'partial') AS partial, median(r2) AS r2
            FROM hypotheses JOIN units USING (unit)
            WHERE explainer = ? AND chosen GROUP BY ROLLUP (units.kind)
        ) ORDER BY {_KIND_ORDER}""",
        [explainer],
    )
    say(f"\n{explainer} on the selection split, which is for working and not for publishing:")
    say_table(["", "units", "solved", "partial", "median r2"], [list(row.values()) for row in rows])


def _say_verdicts(warehouse: Warehouse, explainer: str) -> None:
    query = f"SELECT * FROM verdicts WHERE explainer = ? ORDER BY {_KIND_ORDER}"
    rows = warehouse.rows(query, [explainer])
    say(f"\n{explainer} on the confirmation split (confirmed units are among the solved):")
    say_table(["", *_VERDICTS], [[row[name] for name in ("kind", *_VERDICTS)] for row in rows])
    for total in rows[-1:]:
        say(
            "Failed audits: {failed_audits}. Within noise of a threshold: {near_threshold}. "
            "Disputed: {disputed}.".format(**total)
        )


def _say_baselines(warehouse: Warehouse) -> None:
    (n,) = warehouse.rows(
        """SELECT (SELECT count(*) FROM concept_catalog WHERE available) AS concepts,
            count(*) FILTER (probe = 'best_concept' AND status = 'solved') AS best,
            count(*) FILTER (probe = 'lasso' AND status = 'solved') AS lasso
        FROM probes"""
    )
    say(
        "\nBaselines over {concepts} concepts: the best single one solves {best} units, and a "
        "Lasso probe {lasso}.\nMaterial balance alone passes fidelity and edits for {passing} of "
        "{units} live stack units.".format(**n, **material_alone(warehouse))
    )


def _say_replacement(warehouse: Warehouse) -> None:
    section = replacement(warehouse)
    if section.rows:
        say("\nVariance of the positional output retained with all 64 pairs replaced:")
        say_table(section.header, section.rows)


def _say_next(settings: Settings, warehouse: Warehouse) -> None:
    best = warehouse.rows(
        "SELECT unit FROM atlas WHERE explainer = ? ORDER BY confirmed DESC, r2_gain DESC LIMIT 1",
        [settings.explainer],
    )
    flag = warehouse_flag(settings.warehouse)
    say(f"\nOpen next:\n  {warehouse.atlas / 'index.html'}")
    commands = [f"show {row['unit']}" for row in best]
    for command in (*commands, "serve", "ui", 'sql "FROM verdicts"'):
        say(f"  chessinterp {command}{flag}")
