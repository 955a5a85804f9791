"""Which split a game belongs to. Results are stored by split, so the rule must never change."""

from hashlib import blake2b

SPLITS = ("train", "selection", "confirmation", "audit")
_SPLIT_OF_TENTH = ("train",) * 7 + SPLITS[1:]


def split_of(game_id: str) -> str:
    digest = blake2b(game_id.encode(), digest_size=8).digest()
    return _SPLIT_OF_TENTH[int.from_bytes(digest, "big") % len(_SPLIT_OF_TENTH)]
