"""Concepts, and the baselines built on them."""

from chessinterp.concepts.catalog import CLASSICAL, CODED
from chessinterp.corpus.schema import BOARD, POSITIONS
from chessinterp.store.schema import Table
from chessinterp.store.tables.measures import MEASURES, STATUS
from chessinterp.store.tables.net import POSITION_ID, UNIT

_CONCEPT = ("String", "The concept's name: a column of `concepts`, and a key of `c`.")

CONCEPTS = Table(
    "concepts",
    "concept_tables",
    "Every concept from the mover's view, one row per position. A classical term is null where "
    "the engine skipped it, in check, and if there was no engine.",
    {
        "position_id": POSITION_ID,
        **{concept.name: ("Int16", concept.meaning) for concept in CODED},
        **{concept.name: ("Float32", concept.meaning) for concept in CLASSICAL},
    },
)
POOLS = Table(
    "pools",
    "concept_tables",
    "The positions that test sets are drawn from, a file per pool. Of their classical terms, "
    "those that the engine prints are filled.",
    {
        "position_id": POSITION_ID,
        "game_id": POSITIONS["game_id"],
        **BOARD,
        **{concept.name: CONCEPTS.columns[concept.name] for concept in CLASSICAL},
    },
    public=False,
)
CONCEPT_CATALOG = Table(
    "concept_catalog",
    "concept_tables",
    "One row per concept.",
    {
        "name": _CONCEPT,
        "family": ("String", "Its family; `classical` for Stockfish 15.1's terms."),
        "side": ("String", "own, their, difference or both."),
        "meaning": ("String", "What it measures."),
        "available": ("Boolean", "False for the classical terms if there was no engine."),
    },
)
CONCEPT_CORRELATIONS = Table(
    "concept_correlations",
    "probes",
    "How each live unit goes with each concept, on `train`.",
    {
        "unit": UNIT,
        "concept": _CONCEPT,
        "spearman": ("Float32", "Spearman's rank correlation; 0 if either is constant."),
    },
)
PROBES = Table(
    "probes",
    "probes",
    "Each live unit's baselines, fitted on `train` and scored on `confirmation` like a hypothesis.",
    {
        "unit": UNIT,
        "probe": ("String", "best_concept, lasso, or material for the material balance alone."),
        "concept": ("String", "The concept, if the probe reads just one."),
        "status": STATUS,
        **MEASURES,
        "concepts": ("List(String)", "The concepts that the probe reads."),
        "weights": ("List(Float64)", "Their weights; 1 or −1 for a single concept."),
        "intercept": ("Float64", "The constant added to the weighted sum."),
    },
)

TABLES = (CONCEPTS, POOLS, CONCEPT_CATALOG, CONCEPT_CORRELATIONS, PROBES)
