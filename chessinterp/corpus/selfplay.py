"""Games that Stockfish plays against itself, at mixed strength and from random openings.

Strength is a number of nodes, never a time or the engine's `Skill Level`, so one seed and one
engine version give the same games on any machine.
"""

import json
import random
import subprocess
import textwrap
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import chess
import zstandard

from chessinterp.corpus.records import RANDOM_PLIES_TAG
from chessinterp.errors import ChessinterpError
from chessinterp.progress import Progress, no_progress

NODE_LIMITS = (25, 50, 100, 300)  # each side draws one, and unequal sides make lopsided games
OPENING_PLIES = range(2, 8)
MAX_PLIES = 300
MAX_QUIET_PLIES = 100  # the fifty-move rule
# Few games last until so few pieces are left, so one that does not is played afresh.
BARE_ENDGAME_PIECES = 4
ATTEMPTS = 3
GAME_SECONDS = 60.0  # an engine that takes longer over one game has hung

_ZSTD_LEVEL = 19
_LINE_WIDTH = 80


class _Player:
    """An engine behind a bare pipe: python-chess's driver costs more than these searches."""

    def __init__(self, path: Path | str) -> None:
        self._path = path
        try:
            self._process = subprocess.Popen(
                [path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        except OSError as error:
            raise ChessinterpError(f"cannot start the engine {path}: {error.strerror}") from None

    def ask(self, commands: str, reply: bytes) -> str:
        """What follows `reply` on the first line that starts with it."""
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(commands.encode())
            self._process.stdin.flush()
            for line in self._process.stdout:
                if line.startswith(reply):
                    return line[len(reply) :].decode(errors="replace").strip()
        raise ChessinterpError(f"the engine {self._path} died or hung: run again to resume")

    def new_game(self) -> str:
        """Returns the engine's name. Its classical evaluation keeps any net out of the games."""
        name = self.ask("uci\n", b"id name")
        options = "setoption name Use NNUE value false\nsetoption name Hash value 1\n"
        self.ask(f"{options}ucinewgame\nisready\n", b"readyok")
        return name

    def best_move(self, fen: str, moves: list[str], nodes: int) -> str:
        commands = f"position fen {fen} moves {' '.join(moves)}\ngo nodes {nodes}\n"
        return self.ask(commands, b"bestmove").partition(" ")[0]

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(BrokenPipeError):
            self._process.communicate()


def write_selfplay(
    engine: Path | str, output: Path, games: int, seed: int = 0, progress: Progress = no_progress
) -> None:
    """Write PGN, packed if the name ends in .zst. A broken-off run resumes where it stopped."""
    journal = output.with_name(f".{output.name}.seed{seed}.partial")  # a game per line, as JSON
    unfinished = output.with_name(f".{output.name}.new")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with closing(_Player(engine)) as player, journal.open("a+b") as file:
            file.seek(0)
            sizes = [len(line) for line in file if line.endswith(b"\n")][:games]
            file.truncate(sum(sizes))
            for number in range(len(sizes) + 1, games + 1):
                file.write(json.dumps(_play_game(player, seed, number)).encode() + b"\n")
                file.flush()
                progress(number, games)
        _publish(journal, unfinished, packed=output.suffix == ".zst")
        unfinished.replace(output)
        journal.unlink()
    except OSError as error:
        raise ChessinterpError(f"cannot write {output}: {error.strerror}") from None


def _publish(journal: Path, path: Path, packed: bool) -> None:
    compressor = zstandard.ZstdCompressor(_ZSTD_LEVEL, write_checksum=True)
    with (
        journal.open("rb") as lines,
        zstandard.open(path, "wb", compressor) if packed else path.open("wb") as file,
    ):
        for line in lines:
            file.write(json.loads(line).encode())


def _play_game(player: _Player, seed: int, number: int) -> str:
    generator = random.Random(f"{seed} {number}")
    watchdog = threading.Timer(GAME_SECONDS, player.kill)
    watchdog.start()
    try:
        for _ in range(ATTEMPTS):
            nodes = {colour: generator.choice(NODE_LIMITS) for colour in chess.COLORS}
            board = _random_opening(generator)
            random_plies, name = board.ply(), player.new_game()
            _play_out(player, board, nodes)
            if chess.popcount(board.occupied) <= BARE_ENDGAME_PIECES:
                break
    finally:
        watchdog.cancel()
    result = board.result() if board.is_game_over() or board.ply() == MAX_PLIES else "1/2-1/2"
    tags = {
        "Event": "chessinterp self-play",
        "Site": "?",
        "Date": "????.??.??",
        "Round": f"{seed}.{number}",
        "White": f"{name}, {nodes[chess.WHITE]} nodes",
        "Black": f"{name}, {nodes[chess.BLACK]} nodes",
        "Result": result,
        RANDOM_PLIES_TAG: random_plies,
    }
    movetext = textwrap.fill(
        " ".join([*_numbered(board), result]), _LINE_WIDTH, break_on_hyphens=False
    )
    return "".join(f'[{tag} "{value}"]\n' for tag, value in tags.items()) + f"\n{movetext}\n\n"


def _random_opening(generator: random.Random) -> chess.Board:
    board = chess.Board()
    for _ in range(generator.choice(OPENING_PLIES)):
        if moves := sorted(board.legal_moves, key=chess.Move.uci):
            board.push(generator.choice(moves))
    return board


def _play_out(player: _Player, board: chess.Board, nodes: dict[chess.Color, int]) -> None:
    # The engine needs only the moves since the last irreversible one, to see repetitions.
    fen, moves = board.fen(), list[str]()
    while not _is_stopped(board):
        move = player.best_move(fen, moves, nodes[board.turn])
        if move == "(none)":
            return
        try:
            board.push_uci(move)
        except ValueError:
            raise ChessinterpError(f"the engine played {move!r} in {board.fen()}") from None
        fen, moves = (fen, [*moves, move]) if board.halfmove_clock else (board.fen(), [])


def _is_stopped(board: chess.Board) -> bool:
    return (
        board.ply() >= MAX_PLIES
        or board.halfmove_clock >= MAX_QUIET_PLIES
        or board.is_insufficient_material()
        or board.is_repetition()
    )


def _numbered(game: chess.Board) -> Iterator[str]:
    board = chess.Board()
    for move in game.move_stack:
        if board.turn == chess.WHITE:
            yield f"{board.fullmove_number}."
        yield board.san_and_push(move)
