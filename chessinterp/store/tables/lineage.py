"""The record of every result ever committed."""

from chessinterp.store.schema import Table, View

COMMITS = Table(
    "commits",
    None,
    "One file per commit.",
    {
        "asset": (
            "String",
            "The Dagster asset, or `source` for a file and `settings` for settings.",
        ),
        "partition": ("String", "explainer|unit, a file, a stage's name, or empty."),
        "fingerprint": ("String", "A hash of all that made the result."),
        "inputs": ("List(String)", "The fingerprints of the results that it was made from."),
        "ancestors": ("List(String)", "The fingerprints that must stay current for it to."),
        "detail": ("String", "JSON: a file's checksum, the settings and code version, or notes."),
        "batch": ("String", "The name of the Parquet files that hold its rows."),
        "run_id": ("String", "The Dagster run that made it."),
        "committed_at": ("Datetime", "When it was stored."),
        "sequence": ("Int64", "The number of its commit."),
    },
    public=False,
)

_SHOWN = [name for name in COMMITS.columns if name != "ancestors"]

LINEAGE = View(
    "lineage",
    "Every result ever stored, and what it was made from. The other views show current ones only.",
    # Each commit repeats the settings that it rests on: once is enough here.
    f"""SELECT state, {", ".join(_SHOWN)} FROM result_states
    QUALIFY asset NOT IN ('settings', 'source')
        OR sequence = max(sequence) OVER (PARTITION BY asset, partition, fingerprint)""",
    {
        "state": "current; stale, if something it was made from has changed; or superseded.",
        **COMMITS.describe(*_SHOWN),
    },
)

TABLES = (COMMITS,)
VIEWS = (LINEAGE,)
