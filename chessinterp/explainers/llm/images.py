"""Boards as PNG. Squares are drawn once and pasted, since a full run shows some 30,000 boards."""

import base64
import io
from functools import cache

import chess
import chess.svg
import numpy as np

from chessinterp.arrays import Array

SQUARE_PIXELS = 40
_COLOURS = 32
_SYMBOLS = ".PNBRQKpnbrqk"
# Each symbol twice in a row, and so on a light and on a dark square.
_SPECIMEN = "2PPNNBB/RRQQKKpp/nnbbrrqq/kk6/8/8/8/8"


def png_data_url(placement: str, white_below: bool) -> str:
    from PIL import Image

    tiles, palette = _tiles()
    symbols = np.array([_SYMBOLS.index(each) for each in str(chess.BaseBoard(placement)).split()])
    grid = (symbols if white_below else symbols[::-1]).reshape(8, 8)
    dark = np.indices(grid.shape).sum(axis=0) % 2
    pixels = tiles[grid, dark].swapaxes(1, 2).reshape(8 * SQUARE_PIXELS, -1)
    image, png = Image.fromarray(pixels), io.BytesIO()
    image.putpalette(palette)
    image.save(png, "PNG")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


@cache
def _tiles() -> tuple[Array, list[int]]:
    """uint8[symbol, 1 if dark, y, x], and the palette that those index."""
    import resvg_py
    from PIL import Image

    # Without coordinates the drawing has no text, so it does not depend on the machine's fonts.
    svg = chess.svg.board(chess.BaseBoard(_SPECIMEN), coordinates=False, size=8 * SQUARE_PIXELS)
    png = resvg_py.svg_to_bytes(svg_string=str(svg), skip_system_fonts=True)
    image = (
        Image.open(io.BytesIO(png)).convert("RGB").quantize(_COLOURS, Image.Quantize.MAXCOVERAGE)
    )
    squares = np.asarray(image).reshape(8, SQUARE_PIXELS, 8, SQUARE_PIXELS).swapaxes(1, 2).copy()
    squares[1::2] = squares[1::2][:, np.arange(8) ^ 1]  # these ranks start with a dark square
    tiles = squares.reshape(-1, 2, SQUARE_PIXELS, SQUARE_PIXELS)[: len(_SYMBOLS)]
    return tiles, image.getpalette() or []
