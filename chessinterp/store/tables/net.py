"""The net's values on every position, and its units."""

from chessinterp.nnue.units import SMALL_NET_UNITS, Unit
from chessinterp.store.schema import Table, View

UNIT = ("String", "The unit's name, such as factor_a07, pair_07, s3_fc0_02, s3_skip or s3_fc1_12.")
KIND = ("String", "factor, pair, fc0, skip or fc1.")
POSITION_ID = ("UInt64", "The position, as in `positions`.")

_TYPES = {"factor": "Int16", "pair": "UInt8", "fc0": "Int32", "skip": "Int32", "fc1": "UInt8"}
_MEANINGS = {
    "factor": "The accumulator before clipping, in the file's scale.",
    "pair": "The product of its two clipped factors.",
    "fc0": "The first dense layer's output; null outside its stack and for the opponent.",
    "skip": "The skip connection's output; null outside its stack and for the opponent.",
    "fc1": "The second dense layer's clipped output; null outside its stack and for the opponent.",
}
_PER_SAMPLE = {
    "position_id": POSITION_ID,
    "is_mover": ("Boolean", "Whether the row is the view of the side to move, or its opponent's."),
    "stack": ("UInt8", "The layer stack that evaluates the position."),
    "psqt_output": ("Int32", "The net's material output for the mover; null for the opponent."),
    "positional_output": (
        "Int32",
        "The net's positional output for the mover; null for the opponent.",
    ),
    "in_regime": ("Boolean", "Whether Stockfish would try this net on the position."),
    "answer_kept": ("Boolean", "Whether it would also keep the answer, and not ask the big net."),
}


def stored_column(unit: Unit) -> str:
    """The stacks share their columns, since each position has only one."""
    return unit.name if unit.stack is None else unit.name.partition("_")[2]


def _shown(unit: Unit) -> str:
    if unit.stack is None:
        return unit.name
    return f"CASE WHEN stack = {unit.stack} THEN {stored_column(unit)} END AS {unit.name}"


ACTIVATION_ROWS = Table(
    "activation_rows",
    "activations",
    "What `activations` reads.",
    _PER_SAMPLE | {stored_column(u): (_TYPES[u.kind], _MEANINGS[u.kind]) for u in SMALL_NET_UNITS},
    public=False,
)
ACTIVATIONS = View(
    "activations",
    "Every unit's value: one row per position and perspective, one column per unit.",
    f"SELECT {', '.join([*_PER_SAMPLE, *map(_shown, SMALL_NET_UNITS)])} FROM activation_rows",
    ACTIVATION_ROWS.describe(*_PER_SAMPLE) | {u.name: _MEANINGS[u.kind] for u in SMALL_NET_UNITS},
)
UNITS = Table(
    "units",
    "units",
    "One row per unit, with its statistics over all natural positions that are not in check.",
    {
        "unit": UNIT,
        "kind": KIND,
        "stack": ("UInt8", "Its layer stack; null for a factor or a pair."),
        "signed": ("Boolean", "Whether it takes both signs, and so has two poles."),
        "dead": ("Boolean", "Whether it is non-zero on under 0.01% of its samples."),
        "samples": ("Int64", "Its samples: two per position, or one per position of its stack."),
        "firing_rate": ("Float64", "The share of its samples on which it is not zero."),
        "mean": ("Float64", "Its mean activation."),
        "std": ("Float64", "The standard deviation of its activation."),
        "minimum": ("Int64", "Its lowest activation."),
        "maximum": ("Int64", "Its highest activation."),
    },
)

TABLES = (ACTIVATION_ROWS, UNITS)
VIEWS = (ACTIVATIONS,)
