"""How positions, pieces and edits are put into words: as chess, or as neutral tokens."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import chess

from chessinterp.explainers.llm.prompt import image_line
from chessinterp.hypotheses.sandbox.grid import OWN_TOKENS, THEIR_TOKENS, net_flip, token_grid


class View(NamedTuple):
    """A position and the side that sees it."""

    fen: str
    perspective: chess.Color

    def pieces(self, fen: str | None = None) -> dict[chess.Square, chess.Piece]:
        """Its pieces, or those of an edit of it, in the net's frame: ours are white."""
        flip = net_flip(chess.Board(self.fen), self.perspective)
        return {
            square ^ flip: chess.Piece(piece.piece_type, piece.color == self.perspective)
            for square, piece in chess.Board(fen or self.fen).piece_map().items()
        }


class Language(ABC):
    """One prompt's wording. It notes what it shows, so that no position can go unrecorded."""

    def __init__(self) -> None:
        self.shown: list[str] = []
        self.images: list[str] = []

    @abstractmethod
    def piece(self, piece: chess.Piece) -> str: ...

    @abstractmethod
    def square(self, square: chess.Square) -> str: ...

    @abstractmethod
    def _forms(self, view: View) -> list[str]: ...

    def show(self, view: View) -> str:
        self.shown.append(view.fen)
        return "\n".join(self._forms(view))

    def edit(self, view: View, edited_fen: str) -> str:
        old, new = view.pieces(), view.pieces(edited_fen)
        gone = next((square for square in old if old[square] != new.get(square)), None)
        come = next((square for square in new if new[square] != old.get(square)), None)
        if gone is None:
            assert come is not None
            return f"add {self.piece(new[come])} on {self.square(come)}"
        subject = f"{self.piece(old[gone])} on {self.square(gone)}"
        if come is None:
            return f"remove {subject}"
        if come == gone:
            return f"change {subject} into {self.piece(new[come])}"
        return f"shift {subject} to {self.square(come)}"


class ChessLanguage(Language):
    def __init__(self, images: bool) -> None:
        super().__init__()
        self._with_images = images

    def piece(self, piece: chess.Piece) -> str:
        return f"{'our' if piece.color else 'their'} {chess.piece_name(piece.piece_type)}"

    def square(self, square: chess.Square) -> str:
        return chess.square_name(square)

    def _forms(self, view: View) -> list[str]:
        board = chess.Board(view.fen)
        side = chess.COLOR_NAMES[view.perspective].title()
        forms = [f"FEN: {view.fen}", f"We are {side}.", str(board), self._piece_list(view)]
        if self._with_images:
            self.images.append(image_line(board, view.perspective))
            forms.append(self.images[-1])
        return forms

    def _piece_list(self, view: View) -> str:
        pieces = sorted(view.pieces().items(), key=lambda item: (-item[1].piece_type, item[0]))
        ours, theirs = (
            " ".join(p.symbol().upper() + self.square(at) for at, p in pieces if p.color == colour)
            for colour in chess.COLORS
        )
        return f"In the net's frame, ours: {ours}; theirs: {theirs}"


class BlindLanguage(Language):
    def piece(self, piece: chess.Piece) -> str:
        return (OWN_TOKENS if piece.color else THEIR_TOKENS)[piece.piece_type - 1]

    def square(self, square: chess.Square) -> str:
        row, column = divmod(square ^ chess.A8, 8)
        return f"[{row}][{column}]"

    def _forms(self, view: View) -> list[str]:
        return [" ".join(row) for row in token_grid(chess.Board(view.fen), view.perspective)]
