"""Addresses of positions and games."""

import re

_LICHESS_ID = re.compile(r"[A-Za-z0-9]{8}")  # any other game's id is a longer hash


def position_link(fen: str, white: bool, unit: str) -> str:
    """From a unit's page. Of a FEN's characters, only the space needs escaping."""
    return f"../workbench.html#fen={fen.replace(' ', '+')}&{_marking(unit, white)}"


def game_link(game_id: str, fen: str, white: bool, unit: str) -> str:
    """To Lichess if it has the game; else the workbench reads it from the warehouse."""
    _, turn, *_, move = fen.split()
    ply = 2 * (int(move) - 1) + (turn == "b")
    if _LICHESS_ID.fullmatch(game_id):
        return f"https://lichess.org/{game_id}{'' if white else '/black'}#{ply}"
    return f"../workbench.html#game={game_id}&ply={ply}&{_marking(unit, white)}"


def _marking(unit: str, white: bool) -> str:
    return f"unit={unit}&side={'w' if white else 'b'}"
