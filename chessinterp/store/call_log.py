"""`llm_calls`: written one durable file a call, and read back so that nothing is paid twice."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from filelock import FileLock, Timeout

from chessinterp.boards.fen import boards_from_fens
from chessinterp.boards.identity import position_ids
from chessinterp.explainers.llm.calls import ANSWERED, Answer, Call
from chessinterp.store.benches import required
from chessinterp.store.lineage import digest
from chessinterp.store.tables.llm import LLM_CALLS
from chessinterp.store.warehouse import Warehouse

# As `ChessLanguage` writes it, inside the JSON of a stored prompt.
_FEN_LINE = re.compile(r"\\nFEN: ([^\\]+)\\nWe are ")


class WarehouseCallLog:
    """One explainer's calls in one run."""

    def __init__(self, warehouse: Warehouse, explainer: str, run_id: str, launch_id: str) -> None:
        self._warehouse, self._run_id, self._launch_id = warehouse, run_id, launch_id
        self._positions = required(warehouse.ledger(), "positions").fingerprint
        rows = warehouse.rows(
            "SELECT unit, prompt_sha256, outcome, reply, error, max_reply_tokens FROM llm_calls "
            "WHERE explainer = ? AND list_contains(?, outcome) ORDER BY started_at",
            [explainer, list(ANSWERED)],
        )
        self._answers = {
            (row["unit"], row["prompt_sha256"]): (
                Answer(row["outcome"], row["reply"], row["error"]),
                row["max_reply_tokens"],
            )
            for row in rows
        }

    def spent(self) -> tuple[int, float]:
        query = "SELECT count(*), coalesce(sum(charged), 0) FROM llm_calls WHERE launch_id = ?"
        calls, dollars = self._warehouse.query(query, [self._launch_id]).row(0)
        return calls, dollars

    def answered(self, unit: str, prompt_digest: str) -> tuple[Answer, int] | None:
        return self._answers.get((unit, prompt_digest))

    def record(self, call: Call) -> None:
        prompt = call.prompt
        fields = {**vars(call), **vars(call.answer)}
        row = {name: value for name, value in fields.items() if name in LLM_CALLS.columns} | {
            "prompt": prompt.json,
            "prompt_sha256": prompt.digest,
            "boards": list(prompt.boards),
            "position_ids": position_ids(boards_from_fens(prompt.boards)).tolist(),
            "images": len(prompt.images),
            "neighbours": list(prompt.neighbours),
            "positions_fingerprint": self._positions,
            "run_id": self._run_id,
            "launch_id": self._launch_id,
        }
        self._warehouse.append(LLM_CALLS, [row])


@contextmanager
def sole_caller(
    warehouse: Warehouse, explainer: str, waiting: Callable[[], None]
) -> Iterator[None]:
    """A second run of the same explainer waits, and then finds the first one's replies."""
    lock = FileLock(warehouse.folder / "locks" / digest(explainer), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        waiting()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


class BoardsShown(NamedTuple):
    calls: int
    by_split: dict[str, int]  # distinct boards; `unknown` for those that `positions` lacks
    leaks: list[str]  # "explainer, unit, round" of each call that showed a board it should not


def boards_shown(warehouse: Warehouse, explainers: list[str] | None = None) -> BoardsShown:
    """Round 0 may show `train`, and a revision `selection` too.

    A position can change its split when the sources change, so only calls that drew on the current
    positions count. FENs in the prompts' text are checked as well as the recorded list.
    """
    calls = warehouse.rows(
        "SELECT explainer, unit, round, boards, regexp_extract_all(prompt, ?, 1) AS written "
        "FROM llm_calls WHERE positions_fingerprint = ? "
        "AND coalesce(list_contains(?::VARCHAR[], explainer), true)",
        [_FEN_LINE.pattern, required(warehouse.ledger(), "positions").fingerprint, explainers],
    )
    split_of = _splits(warehouse, {fen for c in calls for fen in c["boards"] + c["written"]})
    leaks = [
        f"{call['explainer']}, {call['unit']}, round {call['round']}"
        for call in calls
        if {split_of[fen] for fen in call["boards"] + call["written"]}
        - ({"train", "selection"} if call["round"] else {"train"})
    ]
    splits = list(split_of.values())
    return BoardsShown(len(calls), {s: splits.count(s) for s in sorted(set(splits))}, leaks)


def _splits(warehouse: Warehouse, fens: set[str]) -> dict[str, str]:
    """By id, so that a mirrored or colour-swapped twin of a held-out board is found too."""
    if not fens:
        return {}
    ids = dict(zip(fens, position_ids(boards_from_fens(fens)).tolist(), strict=True))
    found = warehouse.query(
        "SELECT position_id, split FROM positions "
        "WHERE position_id IN (SELECT unnest(string_split(?, ' '))::UBIGINT)",
        [" ".join(map(str, ids.values()))],
    )
    split_of_id = dict(found.iter_rows())
    return {fen: split_of_id.get(each, "unknown") for fen, each in ids.items()}
