"""Which records enter a corpus: not the bad, the repeated or the filtered."""

from collections import Counter

from chessinterp.corpus.records import Game, Puzzle, Record, Rejection
from chessinterp.corpus.request import Filters

VERDICTS = ("accepted", "rejected", "duplicates", "filtered")  # the counts in `schema.SOURCES`


class Admission:
    def __init__(self, filters: Filters) -> None:
        self._filters = filters if filters != Filters() else None
        self._seen: set[str] = set()
        self._games_of: Counter[str] = Counter()

    def verdict(self, record: Record) -> str:
        if isinstance(record, Rejection):
            return "rejected"
        # A game may have several puzzles, and may be given beside them.
        key = f"puzzle {record.puzzle_id}" if isinstance(record, Puzzle) else record.game_id
        if key in self._seen:
            return "duplicates"
        if self._filters and isinstance(record, Game) and not self._passes(record, self._filters):
            return "filtered"
        self._seen.add(key)
        return "accepted"

    def _passes(self, game: Game, filters: Filters) -> bool:
        if not _within(len(game.codes), filters.min_plies, filters.max_plies):
            return False
        if game.origin == "selfplay":  # which has neither ratings nor players
            return True
        if not all(_within(elo, filters.min_rating, filters.max_rating) for elo in game.ratings):
            return False
        if filters.max_games_per_player is None:
            return True
        players = {player for player in game.players if player}
        if any(self._games_of[player] >= filters.max_games_per_player for player in players):
            return False
        self._games_of.update(players)
        return True


def _within(value: int | None, low: int | None, high: int | None) -> bool:
    if value is None:
        return low is None and high is None
    return (low is None or value >= low) and (high is None or value <= high)
