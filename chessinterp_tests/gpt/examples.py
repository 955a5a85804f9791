"""Games and puzzles made for the tests."""

from functools import cache

import chess

from chessinterp.gpt.tokens import UCI, Games
from chessinterp_tests.support import random_positions

PUZZLE_HEADER = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl"


def board_after(moves):
    board = chess.Board()
    for move in moves:
        board.push_uci(move)
    return board


def boards_of(games):
    """The position before each move, by python-chess."""
    for index in range(len(games)):
        board = chess.Board()
        for token in games.game(index):
            yield board.copy(stack=False)
            board.push_uci(UCI[token])


@cache
def random_games():
    """The games behind `random_positions`, which are rich in castling, en passant and promotion."""
    games, board = [], None
    for position in random_positions(8):
        if position.ply() == 1:
            board = chess.Board()
            games.append([])
        for move in list(board.legal_moves):
            board.push(move)
            if board.board_fen() == position.board_fen():
                games[-1].append(move.uci())
                break
            board.pop()
    return Games.from_uci(map(" ".join, games))


def write_puzzles(records, folder):
    """A CSV and the PGN of its games. A "fork" is planted: the last move ended on files a to d."""
    rows, games = [PUZZLE_HEADER], []
    for number, record in enumerate(game for game in records if len(game.moves) > 30):
        moves, url = record.moves[:30], f"https://lichess.org/game{number:04}"
        games.append(f'[Site "{url}"]\n\n{" ".join(moves)} *\n')
        for ply in (20, 23, 26):
            theme = "fork short" if moves[ply][2] <= "d" else "short"
            fen, line = board_after(moves[:ply]).fen(), " ".join(moves[ply : ply + 2])
            rows.append(f"p{number}x{ply},{fen},{line},1500,80,90,100,{theme},{url}#1")
    (folder / "puzzles.csv").write_text("\n".join(rows))
    (folder / "puzzle_games.pgn").write_text("\n".join(games))
    return folder / "puzzles.csv", folder / "puzzle_games.pgn"
