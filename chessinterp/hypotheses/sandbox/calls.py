"""Inside the locked child: define `f`, and call it once a row."""

import signal
from array import array
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import chess

from chessinterp.hypotheses.sandbox import protocol
from chessinterp.hypotheses.sandbox.scope import scorer_globals

_FILENAME = "<scorer>"


class ConceptRow(Mapping[str, float]):
    """`c`. A view of one row, so that a call pays only for the values that it reads."""

    __slots__ = ("_columns", "_start", "_values")

    def __init__(self, columns: dict[str, int], values: "array[float]", start: int) -> None:
        self._columns = columns
        self._values = values
        self._start = start

    def __getitem__(self, name: str) -> float:
        return self._values[self._start + self._columns[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


def reply_to(code: str, names: list[str], rows: bytes, concepts: bytes) -> bytes:
    outputs = array("d")
    row = protocol.NO_ROW
    try:
        _restart_timer()
        scope = scorer_globals()
        exec(compile(code, _FILENAME, "exec", dont_inherit=True), scope)
        row = 0
        _call_on_rows(scope["f"], names, rows, array("f", concepts), outputs)
    except BaseException as error:
        failed_row = protocol.FAILED_ROW.pack(row + len(outputs))
        return protocol.FAILURE + failed_row + _describe(error).encode(errors="replace")
    return protocol.VALUES + outputs.tobytes()


def _restart_timer() -> None:
    # SIGPROF has no handler, so the kernel ends the process even inside a long C call.
    signal.setitimer(signal.ITIMER_PROF, protocol.BLOCK_CPU_SECONDS)


def _call_on_rows(
    f: Callable[..., Any],
    names: list[str],
    rows: bytes,
    values: "array[float]",
    outputs: "array[float]",
) -> None:
    columns = {name: column for column, name in enumerate(names)}
    width, new, board_type = len(names), object.__new__, chess.Board
    for row, fields in enumerate(protocol.ROW.iter_unpack(rows)):
        if not row % protocol.BLOCK_CALLS:
            _restart_timer()
        # A fresh board, since f may change it. The constructor would triple the cost.
        board = new(board_type)
        (
            board.pawns,
            board.knights,
            board.bishops,
            board.rooks,
            board.queens,
            board.kings,
            white,
            black,
            board.castling_rights,
            turn,
            en_passant,
            board.halfmove_clock,
            board.fullmove_number,
            perspective,
        ) = fields
        board.occupied_co = [black, white]
        board.occupied = white | black
        board.promoted = 0
        board.turn = turn == 1
        board.ep_square = en_passant if en_passant >= 0 else None
        board.chess960 = False
        board.move_stack = []
        board._stack = []
        output = f(board, perspective == 1, ConceptRow(columns, values, row * width))
        try:
            outputs.append(output)
        except TypeError:
            raise TypeError(f"f returned {type(output).__name__}, not a number") from None


def _describe(error: BaseException) -> str:
    line = ""
    frame = error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == _FILENAME:
            line = f"line {frame.tb_lineno}: "
        frame = frame.tb_next
    if isinstance(error, MemoryError):
        return f"{line}over the memory limit of {protocol.MEMORY_BYTES // 2**20} MiB"
    return f"{line}{type(error).__name__}: {error}"[: protocol.MAX_MESSAGE_CHARACTERS]
