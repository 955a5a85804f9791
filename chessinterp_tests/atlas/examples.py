"""Made-up results, for the pages whose real ones take minutes to compute."""

from chessinterp.store.lineage import derive, setting
from chessinterp.store.schema import relations

HOSTILE = '=1+1 <img src=x onerror="document.title=1"></script>{{ 7 * 7 }}'
OTHER = "a model+blind"


def store(warehouse, view, rows, content=None):
    """As current results of the view's asset."""
    table = relations()[view]
    inputs = [setting("made up", {}), warehouse.ledger().get("probes")]
    partitions = {"|".join(filter(None, map(row.get, table.partition_by))) for row in rows}
    results = [derive(table.asset, inputs, partition, content) for partition in partitions]
    warehouse.save(results, [(table, rows)], "test")


def add_hostile_explainer(warehouse):
    """Copies of formula's records of two units, with markup for text and a failed audit."""
    texts = {"description": HOSTILE, "code": f"def f(board, perspective, c):\n    '{HOSTILE}'\n"}
    changes = {
        "hypotheses": texts,
        "scores": texts,
        "audits": {"audit": "failed", "confirmed": False, "findings": [HOSTILE]},
    }
    for view, changed in changes.items():
        rows = warehouse.rows(f"SELECT * FROM {view} WHERE unit IN ('factor_a00', 'pair_00')")
        store(warehouse, view, [row | changed | {"explainer": OTHER} for row in rows])


def add_behaviour(warehouse):
    games = {"openings": 100, "draws": 0, "ply_limit": 200, "unfinished": 0}
    whitewash = {"wins": 0, "losses": 200, "score": 0.0, "score_low": 0.0, "score_high": 0.03}
    close = {"wins": 75, "losses": 125, "score": 0.375, "score_low": 0.3, "score_high": 0.45}
    ratings = {"elo": -88.7, "elo_low": -147.2, "elo_high": -34.9}
    matches = [
        {"method": "constants", **games, **whitewash, "elo_high": -604.0},
        {"method": "explainer", "explainer": "formula", **games, **close, **ratings},
    ]
    store(warehouse, "matches", matches)

    random = {"random_median": 0.2, "random_low": 0.1, "random_high": 0.4, "random_groups": 99}
    ablation = {"category": "king_safety", "units": 3, "variance_lost": 0.617, "p_value": 0.01}
    store(
        warehouse, "ablations", [{"explainer": "formula", "positions": 900, **ablation, **random}]
    )

    trial = {"explainer": "formula", "unit": "pair_00", "kind": "pair", "status": "solved"}
    trial |= {"confirmed": False, "r2": 0.4}
    store(warehouse, "retests", [trial | {"subset": name} for name in ("regime", "synthetic")])
    controls = ("planted", "wrong_unit", "nearest_unit", "shuffled", "seed_1")
    trials = [trial | {"control": name, "recovered": name == "planted"} for name in controls]
    store(warehouse, "calibration_trials", trials)
