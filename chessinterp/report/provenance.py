"""What the figures were measured on, and the commands that make them again."""

import os
import shlex
from pathlib import Path

from chessinterp.corpus.request import is_download
from chessinterp.nnue.net_file import DEFAULT_NET, open_net_file
from chessinterp.report.sections import command, plain
from chessinterp.report.verdicts import totals
from chessinterp.settings.behaviour import BehaviourSettings
from chessinterp.store.lineage import SETTINGS, Ledger
from chessinterp.store.warehouse import Warehouse

_SOURCES_NAMED = 5
_NOTABLE_SHARE = 0.1  # of a source's games

_BULLET_SECONDS = 180  # Lichess's rule: the clock, plus 40 increments
_TIME_CONTROL = r'"TimeControl": ?"(\d{1,6})\+(\d{1,4})"'

_BULLET = """SELECT source, count(*) FILTER (seconds < $bullet) / count(*) AS share FROM (
        SELECT source, try_cast(regexp_extract(tags, $tag, 1) AS INTEGER)
            + 40 * try_cast(regexp_extract(tags, $tag, 2) AS INTEGER) AS seconds FROM games
    ) GROUP BY source ORDER BY share DESC, source LIMIT $sources"""
_PLAYERS = """SELECT source, played / games AS share FROM (
        SELECT source, count(*) AS played FROM (
            SELECT source, unnest([white, black]) AS player FROM games WHERE origin = 'game'
        ) WHERE player NOT IN ('', '?') GROUP BY source, player
    ) JOIN (SELECT source, count(*) AS games FROM games GROUP BY source) USING (source)
    ORDER BY share DESC, source LIMIT ?"""


def portable(source: str) -> str:
    """No path of this machine: one from the working directory if it is near, else the name."""
    if is_download(source):
        return source
    path, here = Path(os.path.normpath(source)), Path.cwd()
    for folder, way in ((here, ""), (here.parent, "../")):
        if folder != folder.parent and path.is_relative_to(folder):  # all is below the root
            return way + path.relative_to(folder).as_posix()
    return path.name


def data_and_limits(warehouse: Warehouse, explainer: str) -> str:
    sources = warehouse.rows("SELECT source, accepted FROM sources ORDER BY accepted DESC, source")
    if not sources:
        return "## Data and its limits\n\nNo positions yet. `chessinterp run` reads them."
    (n,) = warehouse.rows(
        """SELECT * FROM (SELECT coalesce(sum(positions), 0) AS positions,
            coalesce(sum(positions) FILTER (provenance = 'natural'), 0) AS naturals FROM splits),
        (SELECT count(*) AS games, count(*) FILTER (origin = 'selfplay') AS selfplay FROM games),
        (SELECT count(*) AS puzzles FROM puzzles),
        (SELECT count(*) AS concepts FROM concept_catalog WHERE available)"""
    )
    named = [plain(Path(row["source"]).name) for row in sources[:_SOURCES_NAMED]]
    others = f" and {len(sources) - len(named):,} more" if len(sources) > len(named) else ""
    lines = [
        f"{n['games']:,} games and {n['puzzles']:,} puzzles from {', '.join(named)}{others} give "
        f"{n['positions']:,} distinct positions, {n['naturals']:,} of them natural.",
        "The figures hold for these games, which need not be a random sample of any site's.",
    ]
    if n["concepts"]:
        lines.append(f"Baselines and scorers can read {n['concepts']} concepts.")
    if n["selfplay"]:
        lines.append(f"{n['selfplay']:,} of the games are engine self-play, not games of people.")
    lines += _skews(warehouse)
    if visits := totals(warehouse).get(explainer, {}).get("visits"):
        times = "once" if visits == 1 else f"{visits} times"
        lines.append(f"In this warehouse no unit has met the confirmation split more than {times}.")
    return "## Data and its limits\n\n" + "\n".join(f"- {line}" for line in lines)


def _skews(warehouse: Warehouse) -> list[str]:
    timing = {"bullet": _BULLET_SECONDS, "tag": _TIME_CONTROL, "sources": _SOURCES_NAMED}
    findings = {
        "the busiest accounts play {} of the games": warehouse.rows(_PLAYERS, [_SOURCES_NAMED]),
        "{} of the games are bullet": warehouse.rows(_BULLET, timing),
    }
    lines = []
    for finding, rows in findings.items():
        shares: dict[str, list[str]] = {}
        for row in rows:
            if row["share"] >= _NOTABLE_SHARE:
                shares.setdefault(row["source"], []).append(f"{row['share']:.0%}")
        lines += [
            f"In {plain(Path(source).name)}, {finding.format(' and '.join(found))}."
            for source, found in shares.items()
        ]
    return lines


def reproduction(warehouse: Warehouse, explainer: str) -> str:
    ledger = warehouse.ledger()
    first = shlex.join(_run_flags(ledger))
    lines = [f"{command('run', explainer)} {first}".strip()]
    lines += [command("run", name) for name in sorted(totals(warehouse)) if name != explainer]
    played = warehouse.rows("SELECT explainer FROM matches WHERE explainer IS NOT NULL ORDER BY 1")
    recipe, usual = ledger.get(SETTINGS, "matches"), BehaviourSettings.model_fields["openings"]
    openings = recipe.details["openings"] if recipe else usual.default
    flag = "" if openings == usual.default else f" --openings {openings}"
    for name in dict.fromkeys([explainer, *(row["explainer"] for row in played)]):
        lines.append(command("behaviour", name) + flag)
    lines += [command("calibrate", explainer), command("report", explainer)]
    block = "\n".join(f"    {line}" for text in lines for line in text.splitlines())
    return f"## Commands\n\nIn a new warehouse, these make the figures again.\n\n{block}"


def _run_flags(ledger: Ledger) -> list[str]:
    remembered, words = ledger.get(SETTINGS, "remembered"), []
    for name, value in (remembered.details if remembered else {}).items():
        values = map(portable, value) if isinstance(value, list) else [value] if value else []
        words += [word for each in values for word in (f"--{name.replace('_', '-')}", str(each))]
    if (probes := ledger.get(SETTINGS, "probes")) and probes.details["seed"]:
        words += ["--seed", str(probes.details["seed"])]
    if (concepts := ledger.get(SETTINGS, "concept_tables")) and not concepts.details["engine"]:
        words += ["--engine", "none"]
    net = ledger.get(SETTINGS, "net")
    if net and net.details["sha256"] != open_net_file(DEFAULT_NET).sha256:
        words += ["--net", f"nn-{net.details['sha256'][:12]}.nnue"]
    return words
