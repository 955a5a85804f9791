"""`chessinterp gc`"""

from typing import Annotated

from typer import Option

from chessinterp.cli import options
from chessinterp.cli.output import say


def gc(
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be freed.")] = False,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Free the space of superseded results. Model replies and lineage are never removed."""
    from chessinterp.store.garbage import collect_garbage

    _, store = options.open_warehouse(warehouse=warehouse)
    files, size = collect_garbage(store, dry_run)
    say(f"{'Would free' if dry_run else 'Freed'} {size / 1e6:,.1f} MB in {files:,} files.")
