import numpy as np
import polars as pl
import pytest

from chessinterp.boards.fen import boards_from_fens
from chessinterp.concepts.catalog import CLASSICAL, CLASSICAL_ROWS
from chessinterp.concepts.samples import Samples
from chessinterp.concepts.table import CONCEPT_SCHEMA, concept_frame
from chessinterp_tests.support import shared_file

NAMES = [concept.name for concept in CLASSICAL]
SKIPPED_ROWS = {
    "full": set(),
    "lazy_2": {"threats", "space"},
    "lazy_1": set(CLASSICAL_ROWS) - {"material", "imbalance", "pawns", "winnable", "total"},
    "specialised_endgame": set(CLASSICAL_ROWS),
}


def expected_concepts(row):
    """The 87 values for the mover, from one row of the reference file."""
    own, their, sign = ("white", "black", 1) if " w " in row["fen"] else ("black", "white", -1)
    values = {
        "eval": sign * row["classical_eval"],
        "final_eval": sign * row["final_eval"],
        "phase": row["phase"],
        "lazy_exit": row["eval_path"].startswith("lazy"),
        "specialised_endgame": row["eval_path"] == "specialised_endgame",
    }
    for term in set(CLASSICAL_ROWS) - SKIPPED_ROWS[row["eval_path"]]:
        total = "total" if term == "total" else f"{term}_total"
        mg, eg = sign * row[f"{total}_mg"], sign * row[f"{total}_eg"]
        values[f"{term}_blended"] = (mg * row["phase"] + eg * (128 - row["phase"])) / 128
        for stage, difference in (("mg", mg), ("eg", eg)):
            values[f"{term}_difference_{stage}"] = difference
            values[f"{term}_own_{stage}"] = row.get(f"{term}_{own}_{stage}")
            values[f"{term}_their_{stage}"] = row.get(f"{term}_{their}_{stage}")
    return [values.get(name.removeprefix("classical_"), np.nan) for name in NAMES]


@pytest.fixture(scope="module")
def reference():
    table = pl.read_parquet(shared_file("reference/sf15_1_classical_terms.parquet"))
    expected = np.array([expected_concepts(row) for row in table.to_dicts()], float)
    return boards_from_fens(table["fen"]), expected


def test_stored_columns_equal_the_reference_with_nulls_where_skipped(engine, reference):
    boards, expected = reference
    frame = concept_frame(boards, engine).select(NAMES)
    assert list(frame.null_count().row(0)) == np.isnan(expected).sum(axis=0).tolist()
    np.testing.assert_allclose(frame.to_numpy(), expected, atol=1e-5)


def test_scorers_see_zero_where_skipped_and_no_colours(engine, reference):
    boards, expected = reference
    samples = Samples(boards, boards.white_to_move, engine)
    values = samples.concepts(NAMES)
    np.testing.assert_allclose(values, np.nan_to_num(expected), atol=1e-5)
    np.testing.assert_array_equal(samples.colour_swapped().concepts(NAMES), values)


def test_a_check_is_all_null_and_a_table_of_true_zeros_is_not(engine):
    fens = ["4k3/8/8/8/8/8/4r3/4K3 w - - 0 1", "4k3/8/8/8/8/8/8/4K3 w - - 0 1"]
    frame = concept_frame(boards_from_fens(fens), engine)
    check, bare_kings = frame.select(NAMES).rows()
    assert set(check) == {None}
    assert None not in bare_kings
    assert frame["their_rooks"].to_list() == [1, 0]


@pytest.mark.parametrize("fens", [[], ["4k3/8/8/8/8/8/P7/4K3 b - - 0 1"]])
def test_without_an_engine_the_schema_is_the_same(fens):
    frame = concept_frame(boards_from_fens(fens), None)
    assert frame.schema == CONCEPT_SCHEMA
    assert frame.select(NAMES).null_count().row(0) == (len(fens),) * len(NAMES)
    assert frame["material_difference"].to_list() == [-1] * len(fens)
