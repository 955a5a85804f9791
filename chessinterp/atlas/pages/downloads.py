"""The page that lists every download."""

from typing import Any

from chessinterp.atlas import registry
from chessinterp.store.schema import relations
from chessinterp.store.warehouse import Warehouse


def _downloads(warehouse: Warehouse) -> dict[str, Any]:
    # It lists its own downloads among the others, and needs no line for them at its foot.
    return {"views": [relations()[name] for name in registry.downloads()], "downloads": ()}


PAGES = (registry.Page("downloads", "Downloads", 90, _downloads, downloads=("audits", "units")),)
