"""What only a unit's own page shows, read for just the pages that are to be built."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from chessinterp.atlas.records import Row
from chessinterp.store.warehouse import Warehouse

CONCEPTS_SHOWN = 8

_CHOSEN = "list_contains($units, unit)"
_QUERIES = {
    "statistics": f"SELECT * FROM units WHERE {_CHOSEN}",
    "rounds": f"SELECT * EXCLUDE (formula) FROM hypotheses WHERE {_CHOSEN} ORDER BY round",
    "samples": f"""SELECT explainer, unit, sample_output, sample_predicted, sample_activation
        FROM scores WHERE {_CHOSEN} AND sample_output IS NOT NULL""",
    "audits": f"SELECT * FROM audits WHERE {_CHOSEN}",
    "probes": f"""SELECT p.* EXCLUDE (concepts, weights), len(concepts) AS size, c.meaning
        FROM probes p LEFT JOIN concept_catalog c ON c.name = p.concept
        WHERE {_CHOSEN} ORDER BY probe""",
    "concepts": f"""SELECT unit, concept, spearman, meaning
        FROM concept_correlations JOIN concept_catalog ON name = concept WHERE {_CHOSEN}
        QUALIFY row_number() OVER (PARTITION BY unit ORDER BY abs(spearman) DESC, concept)
            <= {CONCEPTS_SHOWN}
        ORDER BY abs(spearman) DESC, concept""",
}


def load_details(warehouse: Warehouse, units: Sequence[str]) -> dict[str, dict[str, list[Row]]]:
    """By unit, its rows of each query."""
    details: dict[str, dict[str, list[Row]]] = {unit: defaultdict(list) for unit in units}
    for name, query in _QUERIES.items():
        for row in warehouse.rows(query, {"units": list(units)}):
            details[row["unit"]][name].append(row)
    _read_mistakes(warehouse, [row for own in details.values() for row in own["rounds"]])
    return details


def _read_mistakes(warehouse: Warehouse, rounds: list[Row]) -> None:
    """Parses the chosen rounds' counterexamples in place, and finds the game of each."""
    boards: list[dict[str, Any]] = []
    for row in rounds:
        shown = row["chosen"] and row["mistakes"]
        row["mistakes"] = json.loads(row["mistakes"]) if shown else None
        boards += [board for kind in (row["mistakes"] or {}).values() for board in kind]
    if not boards:
        return
    found = warehouse.rows(
        "SELECT position_id, game_id FROM positions "
        "WHERE position_id IN (SELECT unnest(string_split(?, ' '))::UBIGINT)",
        [" ".join(str(board["position_id"]) for board in boards)],
    )
    games = {row["position_id"]: row["game_id"] for row in found}
    for board in boards:
        board["game_id"] = games.get(board["position_id"])
