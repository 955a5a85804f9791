"""Views as files to download."""

import io

import polars as pl

from chessinterp.store.warehouse import Warehouse

FORMATS = ("csv", "parquet")
_LEFT_OUT_OF_CSV = {"probes": ("concepts", "weights")}  # 5 MB, in cells too long to read
_FORMULA_START = r"^([=+\-@\t\r])"


def download_files(view: str) -> list[str]:
    return [f"downloads/{view}.{suffix}" for suffix in FORMATS]


def encode_view(warehouse: Warehouse, view: str) -> dict[str, bytes]:
    frame = warehouse.query(f"SELECT * FROM {view} ORDER BY ALL")
    parquet = io.BytesIO()
    frame.write_parquet(parquet)
    text = _as_csv(frame.drop(_LEFT_OUT_OF_CSV.get(view, ())))
    return dict(zip(download_files(view), (text, parquet.getvalue()), strict=True))


def _as_csv(frame: pl.DataFrame) -> bytes:
    """A leading apostrophe keeps a spreadsheet from taking text for a formula."""
    lists = [name for name, kind in frame.schema.items() if isinstance(kind, pl.List)]
    flat = frame.with_columns(
        pl.col(name).cast(pl.List(pl.String)).list.join("; ") for name in lists
    )
    return (
        flat.with_columns(pl.col(pl.String).str.replace(_FORMULA_START, "'$1")).write_csv().encode()
    )
