"""Templates, and the files that every page loads. All values are escaped."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import chess
import chess.svg
import jinja2
from markupsafe import Markup

from chessinterp import __version__
from chessinterp.atlas import formats

PACKAGE = Path(__file__).parent
_SOURCE_SUFFIXES = (".py", ".html")
_PIECES_CREDIT = "/* The pieces are Colin M. L. Burnett's (GFDL, BSD, GPL), from python-chess. */"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PACKAGE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(number=formats.number, percent=formats.percent)
    environment.globals["version"] = __version__
    return environment


def render(template: str, **variables: Any) -> bytes:
    # Text from a model or a file may hold lone surrogates, which UTF-8 cannot.
    return _environment().get_template(template).render(variables).encode(errors="replace")


def macro(template: str, name: str) -> Callable[..., Markup]:
    return getattr(_environment().get_template(template).module, name)


@cache
def code_fingerprint() -> str:
    """Of this package, so that changing a template builds its pages again."""
    paths = sorted(path for path in PACKAGE.rglob("*") if path.suffix in _SOURCE_SUFFIXES)
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def static_files() -> dict[str, bytes]:
    """By their path in the atlas."""
    files = {f"static/{path.name}": path.read_bytes() for path in (PACKAGE / "static").iterdir()}
    return files | {"static/pieces.css": _pieces_stylesheet().encode()}


def _pieces_stylesheet() -> str:
    rules = [_PIECES_CREDIT]
    for symbol in chess.svg.PIECES:
        drawing = quote(chess.svg.piece(chess.Piece.from_symbol(symbol)))
        rules.append(
            f'[data-piece="{symbol}"]{{background-image:url("data:image/svg+xml,{drawing}")}}'
        )
    return "\n".join(rules)
