"""Stockfish 15.1, the last release whose `eval` prints the classical terms in this form."""

import logging
import os
import re
import shutil
import sys
import threading
import weakref
from pathlib import Path

import chess
import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.attacks import in_check
from chessinterp.boards.batch import BLACK, CASTLING, CASTLING_ROOKS, KINGS, ROOKS, WHITE, Boards
from chessinterp.boards.fen import fen_lines, to_fens
from chessinterp.concepts.classical import PRINTED, SKIPPED, mark_skipped
from chessinterp.concepts.uci import UciProcess
from chessinterp.errors import ChessinterpError

NO_ENGINE = "none"  # the setting that does without one
ENGINE_NAME = "Stockfish 15.1"
GAMES_FOLDERS = ("/usr/games", "/usr/local/games")
PATIENCE = 20.0  # seconds of silence after which the engine counts as hung

_GREETING_PATIENCE = 10.0
_BATCH = 4096
_ATTEMPTS = 3  # fresh processes that may fail in a row on one position
_SETUP = b"setoption name Use NNUE value false\n"
_READY = b"readyok\n"
_LAST_LINE = re.compile(rb"Final evaluation.*\n")


class EngineError(ChessinterpError):
    """The engine is not Stockfish 15.1, or does not work."""


class Engine:
    """Each calling thread gets a process of its own, started at its first question."""

    name = ENGINE_NAME

    def __init__(self, path: Path, patience: float = PATIENCE) -> None:
        self.path = path
        self.patience = patience
        self._local = threading.local()
        self._lock = threading.Lock()
        self._processes: weakref.WeakSet[UciProcess] = weakref.WeakSet()

    def __reduce__(self) -> tuple[type["Engine"], tuple[Path, float]]:
        return Engine, (self.path, self.patience)

    def close(self) -> None:
        """Stop every process. A later question starts a new one."""
        with self._lock:
            for process in list(self._processes):
                process.close()

    def evaluate(self, boards: Boards) -> Array:
        """The printout (see `classical`) for White. A position in check is all SKIPPED."""
        printout = np.full((len(boards), len(PRINTED)), SKIPPED, np.int16)
        waiting = np.flatnonzero(~in_check(boards))
        failures = 0
        while len(waiting):
            batch = boards[waiting[:_BATCH]]
            answers = self._ask(batch)
            mark_skipped(answers, batch.bitboards[: len(answers)])
            printout[waiting[: len(answers)]] = answers
            waiting = waiting[len(answers) :]
            failures = 0 if len(answers) else failures + 1
            if failures == _ATTEMPTS:
                raise EngineError(
                    f"{self.path} died or hung {_ATTEMPTS} times in a row on {to_fens(batch)[0]}"
                )
        return printout

    def _process(self) -> UciProcess:
        process: UciProcess | None = getattr(self._local, "process", None)
        if process is None or not process.usable:
            process = self._local.process = _start(self.path, self.patience)
            with self._lock:
                self._processes.add(process)
        return process

    def _ask(self, boards: Boards) -> Array:
        """The answers for as many of the first positions as the engine got through."""
        fens = fen_lines(_with_possible_castling(boards)).splitlines()
        questions = b"".join(b"position fen %s\neval\n" % fen for fen in fens)
        reply = self._process().ask(_SETUP + questions + b"isready\n", _READY)
        ends = [line.end() for line in _LAST_LINE.finditer(reply)]
        if not ends:
            return np.empty((0, len(PRINTED)), np.int16)
        numbers = _hundredths(reply[reply.find(b"+---") : ends[-1]])
        if len(numbers) != len(ends) * len(PRINTED):
            raise EngineError(f"{self.path} does not print the `eval` table of {ENGINE_NAME}.")
        return numbers.reshape(len(ends), len(PRINTED))


def _with_possible_castling(boards: Boards) -> Boards:
    """The engine trusts a FEN's castling rights, and crashes looking for a rook that has gone."""
    bitboards, state = boards.bitboards, boards.state.copy()
    for right, rook in enumerate(CASTLING_ROOKS):
        colour, king = (WHITE, chess.E1) if rook <= chess.H1 else (BLACK, chess.E8)
        rooks, kings = (bitboards[:, kind] & bitboards[:, colour] for kind in (ROOKS, KINGS))
        state[(rooks >> rook) & (kings >> king) & 1 == 0, CASTLING] &= ~(1 << right)
    return Boards(bitboards, state)


def _hundredths(text: bytes) -> Array:
    """Every number like -12.34 in the text, as int16. No score of the engine reaches 100 pawns."""
    characters = np.frombuffer(text, np.uint8)
    points = np.flatnonzero(characters == ord("."))
    sign, tens, units, tenths, hundredths = (
        characters[points + offset].astype(np.int16) - ord("0") for offset in (-3, -2, -1, 1, 2)
    )
    has_tens = (tens >= 0) & (tens <= 9)
    size = 1000 * tens * has_tens + 100 * units + 10 * tenths + hundredths
    return np.where(np.where(has_tens, sign, tens) == ord("-") - ord("0"), -size, size)


def _start(path: Path, patience: float) -> UciProcess:
    try:
        return UciProcess(path, patience)
    except OSError as error:
        raise EngineError(f"Cannot start the engine {path}: {error.strerror}.") from None


def _fault(path: Path) -> str | None:
    """Why this program will not do, if it will not."""
    try:
        process = _start(path, _GREETING_PATIENCE)
    except EngineError as error:
        return str(error)
    reply = process.ask(b"uci\n", b"uciok\n").decode(errors="replace")
    process.close()
    found = re.search(r"^id name (.*\S)", reply, re.MULTILINE)
    if not found:
        return f"{path} is not a UCI chess engine; the classical terms need {ENGINE_NAME}."
    if found[1].split()[:2] != ENGINE_NAME.split():
        return f"{path} is {found[1]}, but the classical terms need {ENGINE_NAME}."
    return None


def _candidates() -> list[Path]:
    folders = [*os.get_exec_path(), str(Path(sys.executable).parent), *GAMES_FOLDERS]
    found = (shutil.which("stockfish", path=folder) for folder in folders)
    return list(dict.fromkeys(Path(program).absolute() for program in found if program))


def find_engine(setting: str | None) -> Engine | None:
    """The engine that the setting names, or else the first Stockfish 15.1 on this machine.

    A setting that names anything else is an error. Other versions that the search meets are
    passed over with a warning, so that a newer Stockfish on the PATH does not stop a run.
    """
    if setting == NO_ENGINE:
        return None
    if setting:
        program = shutil.which(Path(setting).expanduser())
        if program is None:
            raise EngineError(f"The engine {setting} does not exist or is not executable.")
        if fault := _fault(Path(program)):
            raise EngineError(fault)
        return Engine(Path(program).absolute())
    faults = []
    for path in _candidates():
        if not (fault := _fault(path)):
            return Engine(path)
        faults.append(fault)
    for fault in faults:
        logging.getLogger(__name__).warning(fault)
    return None
