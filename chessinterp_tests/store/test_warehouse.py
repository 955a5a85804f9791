import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import duckdb
import pytest

from chessinterp.errors import ChessinterpError
from chessinterp.store.garbage import collect_garbage
from chessinterp.store.lineage import derive, setting
from chessinterp.store.locks import in_use
from chessinterp.store.tables.explanations import DISPUTES, HYPOTHESES, SCORES
from chessinterp.store.views import literal
from chessinterp.store.warehouse import Warehouse


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return Warehouse.open(tmp_path_factory.mktemp("template"), create=True)


@pytest.fixture
def empty(template, tmp_path):
    return Warehouse.open(shutil.copytree(template.folder, tmp_path / "it's [a] year=2*"))


def explain(warehouse, sentences, version=1):
    """Commit one hypothesis per unit, and return the results."""
    recipe = setting("explainer", {"version": version})
    results = [derive("hypotheses", [recipe], f"e|{u}", text) for u, text in sentences.items()]
    rows = [{"explainer": "e", "unit": u, "description": text} for u, text in sentences.items()]
    warehouse.save(results, [(HYPOTHESES, rows)], "run")
    return results


def sentences(warehouse):
    return dict(warehouse.query("SELECT unit, description FROM hypotheses").iter_rows())


def analyst_reads(folder, sql):
    with duckdb.connect(folder / "chessinterp.duckdb") as session:
        return session.execute(sql).fetchall()


@contextmanager
def held_by_another_process(database):
    script = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, database], **pipes) as holder:
        holder.stdout.readline()
        yield
        holder.communicate(b"\n")


def test_a_new_result_supersedes_only_its_own_partition(empty):
    explain(empty, {"a": "old", "b": "old"})
    explain(empty, {"a": "new"})
    assert sentences(empty) == {"a": "new", "b": "old"}


def test_staleness_reaches_exactly_the_descendants(empty):
    for result in explain(empty, {"a": "old", "b": "old"}):
        row = {"explainer": "e", "unit": result.partition[2:]}
        empty.save([derive("scores", [result], result.partition)], [(SCORES, [row])], "run")

    def scored():
        return sorted(empty.query("SELECT unit FROM atlas")["unit"])

    explain(empty, {"a": "old"})
    assert scored() == ["a", "b"]
    explain(empty, {"a": "new"})
    assert scored() == ["b"]
    explain(empty, {"a": "new"}, version=2)
    assert (sentences(empty), scored()) == ({"a": "new"}, [])


def test_rows_are_unseen_until_their_commit(empty):
    empty.batch(HYPOTHESES, "abandoned").write([{"explainer": "e", "unit": "a"}])
    assert sentences(empty) == {}


def test_racing_commits_all_land(empty):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda unit: explain(empty, {str(unit): "text"}), range(12)))
    assert len(sentences(empty)) == 12


def test_no_answer_is_partial_while_results_are_replaced(empty):
    expected = {"a": "text", "b": "text"}
    explain(empty, expected)
    with duckdb.connect(empty.database, read_only=True) as session, ThreadPoolExecutor(1) as pool:
        writes = [pool.submit(explain, empty, {"a": "text"}) for _ in range(150)]
        while not writes[-1].done():
            rows = session.execute("SELECT unit, description FROM hypotheses").fetchall()
            assert sorted(rows) == sorted(expected.items())


def test_a_copy_reads_its_own_files_and_keeps_what_an_analyst_saved(empty, tmp_path):
    explain(empty, {"a": "original"})
    analyst_reads(empty.folder, "CREATE TABLE notes AS SELECT 'mine' AS note")
    analyst_reads(empty.folder, "CREATE VIEW short AS SELECT description FROM hypotheses")
    copy = Warehouse.open(shutil.copytree(empty.folder, tmp_path / "copy"))
    explain(copy, {"a": "changed"})
    assert analyst_reads(empty.folder, "FROM short") == [("original",)]
    shutil.rmtree(empty.folder)
    assert analyst_reads(copy.folder, "FROM short, notes") == [("changed", "mine")]


def test_the_views_work_when_attached_to_another_database(empty):
    explain(empty, {"a": "text"})
    with duckdb.connect() as session:
        session.execute(f"ATTACH {literal(str(empty.database))} AS w (READ_ONLY)")
        assert session.execute("SELECT description FROM w.hypotheses").fetchall() == [("text",)]


def test_a_session_that_holds_a_moved_file_blocks_nothing(empty, tmp_path, caplog):
    explain(empty, {"a": "text"})
    moved = empty.folder.rename(tmp_path / "moved")
    with held_by_another_process(moved / "chessinterp.duckdb"):
        warehouse = Warehouse.open(moved)
        assert "out of date" in caplog.text
        with warehouse.session() as session:
            assert session.execute("SELECT description FROM hypotheses").fetchall() == [("text",)]
    Warehouse.open(moved)
    assert analyst_reads(moved, "SELECT description FROM hypotheses") == [("text",)]


@pytest.mark.parametrize(
    ("marker", "message"), [('{"format": 99}', "has format 99"), ("", "is damaged")]
)
def test_an_unknown_format_is_refused(empty, marker, message):
    (empty.folder / "warehouse.json").write_text(marker)
    with pytest.raises(ChessinterpError, match=message):
        Warehouse.open(empty.folder)


def test_a_missing_warehouse_is_not_made_by_reading(tmp_path):
    with pytest.raises(ChessinterpError, match="no warehouse"):
        Warehouse.open(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


def test_gc_frees_superseded_batches_only(empty):
    explain(empty, {"a": "first"})
    explain(empty, {"a": "second", "b": "second"})
    explain(empty, {"a": "third"})
    empty.append(DISPUTES, [{"unit": "a", "reason": "kept"}])
    assert collect_garbage(empty, dry_run=True) == collect_garbage(empty) != (0, 0)
    assert collect_garbage(empty) == (0, 0)
    assert len(list((empty.data / "hypotheses").iterdir())) == 3  # two batches and the schema
    assert sentences(empty) == {"a": "third", "b": "second"}
    assert len(empty.query("SELECT * FROM disputes")) == 1
    with in_use(empty), pytest.raises(ChessinterpError, match="A run is writing"):
        collect_garbage(empty)
