"""Pack a small warehouse of today's format, with a record of what its views hold.

python -m chessinterp_tests.store.format_fixture

Run it once for each new format. The model's reply in it comes from the tests' scripted server.
"""

import hashlib
import json
import shutil
import tarfile
import tempfile
from pathlib import Path

import duckdb
import pytest

from chessinterp.corpus.request import BUNDLED_GAMES
from chessinterp.nnue.net_file import DEFAULT_NET
from chessinterp.store.schema import relations
from chessinterp.store.warehouse import FORMAT_VERSION, Warehouse
from chessinterp_tests.commands import chessinterp
from chessinterp_tests.explainers.llm.scripted import serving

FIXTURES = Path(__file__).parent
# Made again by any run, or, for the net, put back by `unpack`.
LEFT_OUT = {"atlas", "dagster", "scratch", "nets"}
RUN = ("run", "--engine", "none", "--units")


def contents(warehouse, view, columns):
    """Hashed here, since DuckDB's own hash may change. Sums may differ in their last digits."""
    names = ", ".join(f'"{column}"' for column in columns)
    table = warehouse.query(f"SELECT {names} FROM {view}")
    rows = sorted(
        json.dumps([float(f"{v:.6g}") if isinstance(v, float) else v for v in row], default=str)
        for row in table.iter_rows()
    )
    digest = hashlib.sha256("\n".join(rows).encode()).hexdigest()
    return {"columns": columns, "rows": len(rows), "sha256": digest}


def unpack(fixture, folder):
    """The warehouse's folder, and what its views held when it was packed."""
    with tarfile.open(fixture) as archive:
        archive.extractall(folder, filter="data")
    nets = folder / "warehouse" / "nets"
    nets.mkdir()
    shutil.copy(DEFAULT_NET, nets)
    return folder / "warehouse", json.loads((folder / "contents.json").read_text())


def fill(folder):
    shutil.copy(BUNDLED_GAMES, folder)
    corpus = ("--games", BUNDLED_GAMES.name, "--max-positions", 9_000)
    chessinterp(*RUN, "factor_a00,pair_00", *corpus, cwd=folder)
    with pytest.MonkeyPatch.context() as patch, serving(patch):
        scripted = ("--explainer", "scripted", "--text-only")
        chessinterp(*RUN, "factor_a00", *scripted, cwd=folder)
    chessinterp("flag", "pair_00", "--reason", "A dispute to keep.", cwd=folder)
    warehouse = Warehouse.open(folder / "warehouse")
    with duckdb.connect(warehouse.database) as session:
        session.execute("CREATE TABLE notes AS SELECT 'mine' AS note")
    return warehouse


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if LEFT_OUT & set(Path(member.name).parts[1:2]) else member


def pack():
    fixture = FIXTURES / f"format-{FORMAT_VERSION}.tar.xz"
    with tarfile.open(fixture, "x:xz") as archive, tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        warehouse = fill(folder)
        held = {
            name: contents(warehouse, name, list(relation.comments))
            for name, relation in relations().items()
            if relation.public
        }
        (folder / "contents.json").write_text(json.dumps(held))
        for name in ("warehouse", "contents.json"):
            archive.add(folder / name, name, filter=anonymous)


if __name__ == "__main__":
    pack()
