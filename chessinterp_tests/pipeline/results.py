"""Comparing the contents of warehouses."""

RESULT_VIEWS = (
    *("games", "positions", "splits", "activations", "concepts", "units", "probes"),
    *("hypotheses", "scores", "audits", "replacement"),
)


def results(warehouse):
    """Per view, its number of rows and a hash of them all."""
    return {
        view: warehouse.rows(f"SELECT count(*) AS n, bit_xor(hash(t)) AS hash FROM {view} t")
        for view in RESULT_VIEWS
    }


def last_commit(warehouse):
    return warehouse.rows("SELECT max(sequence) AS last FROM lineage")[0]["last"]


def made_since(warehouse, commit):
    rows = warehouse.query(
        "SELECT asset, partition FROM lineage "
        "WHERE sequence > ? AND asset NOT IN ('settings', 'source', 'atlas')",
        [commit],
    )
    return set(rows.iter_rows())
