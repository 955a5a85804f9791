import runpy
from dataclasses import replace

import numpy as np
import pytest

from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.judge import Judge
from chessinterp.explainers.published import PublishedExplainer, read_published, write_published
from chessinterp.explainers.rounds import run_rounds
from chessinterp.hypotheses.record import MAX_SENTENCE_WORDS
from chessinterp.nnue.net import default_net
from chessinterp.store.benches import published_hypotheses
from chessinterp_tests.support import REPOSITORY


def test_the_shipped_formulas_cover_the_net_within_the_budget():
    net, formulas = read_published()
    assert net == default_net().name
    assert set(formulas) <= {unit.name for unit in default_net().units}
    assert len(formulas) > 540
    for formula in formulas.values():
        assert formula.within_budget
        assert len(formula.sentence().split()) <= MAX_SENTENCE_WORDS


def test_they_hold_on_other_games_and_get_one_round(stored_bench):
    explainer, judge = PublishedExplainer(stored_bench), Judge(stored_bench)
    rounds = [run_rounds(explainer, unit, judge) for unit in stored_bench.net.units[:128:16]]
    assert {len(each) for each in rounds} == {1}
    assert np.median([each[0].score.r2 for each in rounds]) > 0.5


def test_another_net_is_refused_by_name(stored_bench):
    with pytest.raises(ChessinterpError, match="not nn-37f18f62d772-shuffled-0"):
        PublishedExplainer(replace(stored_bench, net=stored_bench.net.shuffled(0)))


def test_a_written_file_reads_back(tmp_path):
    formulas = dict(list(read_published()[1].items())[:3])
    write_published(formulas, "a net", 'some "games"', tmp_path / "formulas.json")
    assert read_published(tmp_path / "formulas.json") == ("a net", formulas)


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2}', '{"version": 1, "formulas": 3}'])
def test_a_damaged_or_newer_file_is_refused(tmp_path, text):
    (tmp_path / "formulas.json").write_text(text)
    with pytest.raises(ChessinterpError, match="Cannot read the published formulas"):
        read_published(tmp_path / "formulas.json")


def test_the_script_publishes_what_a_warehouse_scored(finished_warehouse, tmp_path):
    publish = runpy.run_path(str(REPOSITORY / "scripts" / "publish_formulas.py"))["publish"]
    assert publish(finished_warehouse.folder, "a few games", tmp_path / "formulas.json") > 0
    net, formulas = read_published(tmp_path / "formulas.json")
    scored = published_hypotheses(finished_warehouse, "formula")
    assert net == default_net().name
    assert {unit: formula.source() for unit, formula in formulas.items()} == {
        unit: hypothesis.code for unit, hypothesis in scored.items()
    }
