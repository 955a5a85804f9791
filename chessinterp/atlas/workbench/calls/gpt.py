"""Playing ChessGPT, and editing what it believes."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from chessinterp.atlas.registry import Call
from chessinterp.settings.model import Settings
from chessinterp.store.gpt_files import GptFiles
from chessinterp.store.revisions import revision
from chessinterp.store.warehouse import Warehouse

if TYPE_CHECKING:
    from chessinterp.gpt.model import ChessGPT
    from chessinterp.gpt.probes.kit import ProbeKit


class Question(BaseModel):
    moves: str = ""  # a game in SAN or UCI
    belief: str | None = Field(None, max_length=100)  # a FEN placement to make the model believe
    strength: float = Field(16, ge=0, le=64)
    tactic: str | None = None
    push: float = Field(0, ge=-16, le=16)


def answer(settings: Settings, warehouse: Warehouse, question: Question) -> dict[str, Any]:
    from chessinterp.gpt.inspection import Inspection, read_moves

    moves = read_moves(question.moves)
    model, kit = _loaded(warehouse, revision(warehouse, ("gpt_model", "gpt_probes")))
    inspection = Inspection(model, kit, moves)
    if question.belief:
        inspection.believe(question.belief, question.strength)
    if question.tactic and question.push:
        inspection.steer(question.tactic, question.push)
    return inspection.report()


@lru_cache(maxsize=1)
def _loaded(warehouse: Warehouse, revision: str) -> tuple["ChessGPT", "ProbeKit | None"]:
    from chessinterp.gpt.checkpoint import read_checkpoint
    from chessinterp.gpt.probes.kit import read_kit

    files, ledger = GptFiles(warehouse), warehouse.ledger()
    probes = files.probes(ledger)
    return read_checkpoint(files.checkpoint(ledger)).model, read_kit(probes) if probes else None


CALLS = (Call("gpt", Question, answer),)
