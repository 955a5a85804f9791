"""The caller's side: check the source, send the samples, and distrust the reply."""

import json
import signal
from difflib import get_close_matches
from typing import TYPE_CHECKING

import numpy as np

from chessinterp.arrays import Array, Floats, Ints
from chessinterp.boards.batch import CASTLING, CASTLING_ROOKS, Boards
from chessinterp.concepts.catalog import CONCEPTS
from chessinterp.hypotheses.record import ScorerError
from chessinterp.hypotheses.sandbox import pool, protocol
from chessinterp.hypotheses.sandbox.syntax import check_syntax
from chessinterp.hypotheses.source import concept_keys, concepts_read

if TYPE_CHECKING:
    from chessinterp.concepts.samples import Samples

POSITION_MARK = " [position: "  # in an error's message, where the failing sample is named
_CHILD_ROWS = 25_000  # with every concept, 38 MB of the child's memory
_REPEATED_ROWS = 16
_TIME_LIMIT_SIGNALS = ("SIGPROF", "SIGXCPU", "SIGKILL")


def run_source(code: str, samples: "Samples") -> Floats:
    """`f(board, perspective, c)` on each sample, as finite float64. Safe in any thread."""
    check_syntax(code)
    names = _names_to_pass(code, samples)
    outputs = np.empty(len(samples))
    if not len(samples):
        return outputs
    rows = _rows(samples.boards, samples.perspective)
    concepts = samples.concepts(names) if names else np.empty((len(samples), 0), np.float32)
    head = json.dumps([code, names]).encode()
    # Shuffled, so that counting calls cannot tell a tail from the random samples after it.
    order = np.random.default_rng(0).permutation(len(samples))
    for start in range(0, len(order), _CHILD_ROWS):
        chosen = order[start : start + _CHILD_ROWS]
        sent = np.concatenate([chosen, chosen[:_REPEATED_ROWS]])
        values = concepts[sent].astype(np.float32, copy=False)
        reply = pool.exchange((head, rows[sent].tobytes(), values.tobytes()))
        first, again = np.split(_read_reply(*reply, code, samples, sent), [len(chosen)])
        if not np.array_equal(first[: len(again)], again):
            raise ScorerError("f returned different values for the same input: it keeps state")
        outputs[chosen] = first
    return outputs


def _names_to_pass(code: str, samples: "Samples") -> list[str]:
    read = concepts_read(code)
    available = set(samples.available) if read else set()
    missing = [name for name in read if name not in available]
    if missing and concept_keys(code) is not None:
        raise ScorerError(f"c[{missing[0]!r}] is a classical term, and no Stockfish 15.1 was found")
    return [name for name in read if name in available]


def _rows(boards: Boards, perspective: Array) -> Array:
    """uint64[n, 14], laid out as `protocol.ROW`."""
    rights = boards.state[:, CASTLING].astype(np.uint64)
    rooks = sum((rights >> right & 1) << rook for right, rook in enumerate(CASTLING_ROOKS))
    state = np.delete(boards.state, CASTLING, axis=1).astype(np.int64).view(np.uint64)
    return np.column_stack([boards.bitboards, rooks, state, perspective.astype(np.uint64)])


def _read_reply(
    exit_code: int, written: bytes, code: str, samples: "Samples", sent: Ints
) -> Floats:
    kind, body = written[:1], written[1:]
    if kind == protocol.VALUES and len(body) == len(sent) * np.dtype(np.float64).itemsize:
        values = np.frombuffer(body, np.float64)
        for row in np.flatnonzero(~np.isfinite(values))[:1]:
            where = _position(samples, sent, int(row))
            raise ScorerError(f"f returned a non-finite value, {values[row]}{where}")
        return values
    if kind == protocol.FAILURE and len(body) >= protocol.FAILED_ROW.size:
        (row,) = protocol.FAILED_ROW.unpack_from(body)
        text = body[protocol.FAILED_ROW.size :].decode(errors="replace")
        message = "".join(letter if letter.isprintable() else " " for letter in text)
        raise ScorerError(message + _key_hint(code, message) + _position(samples, sent, row))
    raise ScorerError(_why_it_ended(exit_code))


def _why_it_ended(exit_code: int) -> str:
    names = {-number.value: number.name for number in signal.Signals}
    if names.get(exit_code) in _TIME_LIMIT_SIGNALS:
        limit = f"{protocol.BLOCK_CPU_SECONDS} CPU-seconds for {protocol.BLOCK_CALLS} calls"
        return f"over the time limit of {limit}"
    return f"the scorer's process ended without a result ({names.get(exit_code, exit_code)})"


def _key_hint(code: str, message: str) -> str:
    known = [concept.name for concept in CONCEPTS]
    for key in sorted(concept_keys(code) or ()):
        if message.endswith(f"KeyError: {key!r}") and key not in known:
            nearest = ", ".join(get_close_matches(key, known))
            return " is not a concept" + (f" (nearest: {nearest})" if nearest else "")
    return ""


def _position(samples: "Samples", sent: Ints, row: int) -> str:
    if not 0 <= row < len(sent):
        return ""
    board = next(samples.boards[[int(sent[row])]].to_chess())
    side = "White" if samples.perspective[sent[row]] else "Black"
    return f"{POSITION_MARK}{board.fen()}, for {side}]"
