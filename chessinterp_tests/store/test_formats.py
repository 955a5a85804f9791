"""What users stored in any format opens whole, and work can go on in it."""

import duckdb
import pytest

from chessinterp.store.warehouse import FORMAT_VERSION, Warehouse
from chessinterp_tests.commands import chessinterp
from chessinterp_tests.store.format_fixture import FIXTURES, RUN, contents, unpack


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    return unpack(FIXTURES / f"format-{request.param}.tar.xz", tmp_path)


def test_every_view_holds_what_it_held(stored):
    folder, held = stored
    warehouse = Warehouse.open(folder)
    assert all(held[view]["rows"] for view in ("activations", "audits", "llm_calls", "disputes"))
    assert {view: contents(warehouse, view, was["columns"]) for view, was in held.items()} == held
    with duckdb.connect(warehouse.database, read_only=True) as session:
        assert session.execute("FROM notes").fetchall() == [("mine",)]
        assert session.execute("SELECT count(*) FROM audits").fetchone() == (
            held["audits"]["rows"],
        )


def test_another_unit_can_be_explained_without_the_source_file(stored):
    folder, _ = stored
    chessinterp(*RUN, "factor_a00,factor_b00,pair_00", warehouse=folder)
    audited = Warehouse.open(folder).query("SELECT unit FROM audits WHERE explainer = 'formula'")
    assert sorted(audited["unit"]) == ["factor_a00", "factor_b00", "pair_00"]
    assert "A dispute to keep." in chessinterp("show", "pair_00", warehouse=folder).stdout
