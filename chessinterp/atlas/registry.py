"""How a page, or a call that a live page makes, joins the atlas."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel

from chessinterp.settings.model import Settings
from chessinterp.store.warehouse import Warehouse


def _no_content(warehouse: Warehouse) -> Mapping[str, Any]:
    return {}


@dataclass(frozen=True)
class Page:
    """NAME.html at the atlas's root, from templates/NAME.html."""

    name: str
    title: str
    order: int | None  # its place in the menu, or None to stay out of it
    content: Callable[[Warehouse], Mapping[str, Any]] = _no_content  # the template's variables
    reads: tuple[str, ...] = ()  # the page is built again when one of these views changes
    downloads: tuple[str, ...] = ()  # views offered as CSV and Parquet; they count as read


@dataclass(frozen=True)
class Call:
    """POST /api/NAME. A ChessinterpError from `answer` becomes a message in the page."""

    name: str
    request: type[BaseModel]
    answer: Callable[[Settings, Warehouse, Any], Mapping[str, Any]]  # runs in a thread
    warm_up: Mapping[str, Any] | None = None  # a request to answer before the first visitor's


def _declared(package: str, name: str) -> list[Any]:
    entries = pkgutil.iter_modules(importlib.import_module(package).__path__)
    modules = [importlib.import_module(f"{package}.{entry.name}") for entry in entries]
    return [item for module in modules for item in getattr(module, name, ())]


@cache
def pages() -> list[Page]:
    return sorted(_declared("chessinterp.atlas.pages", "PAGES"), key=lambda page: page.order or 0)


def downloads() -> list[str]:
    return list(dict.fromkeys(view for page in pages() for view in page.downloads))


@cache
def calls() -> dict[str, Call]:
    return {call.name: call for call in _declared("chessinterp.atlas.workbench.calls", "CALLS")}
