"""Rounds and whole runs against a scripted server."""

import re
import threading

import polars as pl
import pytest

from chessinterp.concepts.catalog import CODED
from chessinterp.explainers.formula.explainer import FormulaExplainer
from chessinterp.explainers.llm.caller import Caller
from chessinterp.explainers.llm.calls import CapReachedError
from chessinterp.explainers.llm.explainer import Prompter
from chessinterp.explainers.llm.neighbours import inputs_of
from chessinterp.explainers.llm.options import LlmOptions
from chessinterp.explainers.llm.session import explain_units
from chessinterp.explainers.llm.variants import parse_variant
from chessinterp.explainers.rounds import best_round
from chessinterp_tests.explainers.llm.scripted import MemoryLog, completion, failure, hypothesis

CHESS_WORDS = (
    r"(?i)\b(chess|stockfish|nnue|fen|board|piece|square|king|queen|rook|bishop|knight|pawn|white"
    r"|black|move|mover|material|perspective|evaluation|position)s?\b"
)


def explain(bench, names, explainer="m", log=None, finished=None, **options):
    variant, options = parse_variant(explainer), LlmOptions(prompt_boards=3, **options)
    finished = {} if finished is None else finished
    caller = Caller(variant, options, log or MemoryLog())
    units = [bench.net.unit(name) for name in names]
    for unit, rounds in explain_units(units, Prompter(bench, variant, options, {}), caller):
        finished[unit.name] = rounds
    return finished


def test_revisions_show_errors_scores_and_counterexamples_until_solved(bench, positions, server):
    good = FormulaExplainer(bench).propose(bench.net.unit("factor_b07"), ())
    crash = "def f(board, perspective, c):\n    raise ValueError(board.mirror().fen())"
    server.answer_in_turn(hypothesis(crash), hypothesis(), hypothesis(good.code))
    log = MemoryLog()
    rounds = explain(bench, ["factor_b07"], log=log)["factor_b07"]
    assert [each.score and each.score.status == "solved" for each in rounds] == [None, False, True]
    _, second, third = (request.text for request in server.requests)
    assert "The code failed: line 2: ValueError: (a position)" in second
    assert f"fidelity {rounds[1].score.fidelity:.3f}" in third
    assert all(each.fen in third for each in rounds[1].mistakes.too_low + rounds[1].mistakes.edits)
    splits = [
        set(positions.filter(pl.col("fen").is_in(c.prompt.boards))["split"]) for c in log.calls
    ]
    assert splits == [{"train"}, {"train"}, {"train", "selection"}]


def test_bad_replies_fail_their_rounds_and_never_become_explanations(bench, server):
    server.answer_in_turn(
        completion(None, refusal="No."), completion("{", "length"), completion("?")
    )
    rounds = explain(bench, ["factor_b07"])["factor_b07"]
    assert [each.hypothesis for each in rounds] == [None] * 4
    assert best_round(rounds) is None
    assert "It gave no hypothesis: the model refused: No." in server.requests[1].text


def test_a_lasting_rate_limit_fails_only_its_unit(bench, server):
    server.script = lambda r: failure(429, "slow") if r.unit == "factor_a07" else hypothesis()
    finished = explain(bench, ["factor_a07", "factor_b07"], call_retries=1)
    assert [each.error for each in finished["factor_a07"]] == ["no answer: rate limit: slow"]
    assert best_round(finished["factor_b07"]).score


def test_a_unit_sees_its_inputs_hypotheses_and_the_dead_get_no_call(bench, server):
    last = bench.net.unit("s5_fc1_03")
    fc0 = inputs_of(bench, last)[0].unit
    pair = inputs_of(bench, fc0)[0].unit
    chain = [last.name, fc0.name, pair.name, bench.net.factors(pair)[1].name]
    server.script = lambda request: hypothesis(description=f"About {request.unit}.")
    finished = explain(bench, [*chain, min(bench.dead)])
    firsts = {request.unit: request.text for request in server.requests if request.round == 0}
    assert all(f"About {chain[i + 1]}." in firsts[chain[i]] for i in range(3))
    assert (set(firsts), finished[min(bench.dead)]) == (set(chain), [])


def test_calls_are_in_flight_together(bench, server):
    together = threading.Barrier(3, timeout=60)

    def script(request):
        if request.round == 1:
            together.wait()
        return completion("?")

    server.script = script
    explain(bench, ["factor_a01", "factor_a02", "factor_a03"], concurrent_calls=3, call_retries=0)
    assert (together.broken, len(server.requests)) == (False, 12)


def test_a_capped_run_keeps_what_finished_and_resumes_without_repeating(bench, server):
    names, log, finished = ["factor_a07", "factor_b07", "pair_07"], MemoryLog(), {}
    server.answer_in_turn(hypothesis("def f(board, perspective, c): return 1"))
    with pytest.raises(CapReachedError):
        explain(bench, names, log=log, finished=finished, max_calls=6, concurrent_calls=1)
    assert (list(finished), len(server.requests)) == (["factor_a07"], 6)
    assert set(explain(bench, names, log=log)) == set(names)
    assert len({request.text for request in server.requests}) == len(server.requests) == 12


def test_a_blind_model_meets_no_chess_and_its_code_is_scored(bench, server):
    counting = "def f(grid):\n    return sum(row.count('W') for row in grid)"
    codes = ["def f(grid): return grid[8]", counting, "def f(grid, extra): return 1", counting]
    server.script = lambda request: hypothesis(codes[request.round], "Counts W.")
    log = MemoryLog()
    finished = explain(bench, ["factor_b07", "pair_07", "s5_skip", "s5_fc1_03"], "m+blind", log)
    assert [best_round(rounds).number for rounds in finished.values()] == [1] * 4
    assert best_round(finished["pair_07"]).score.fidelity > 0
    for request in server.requests:
        assert not re.findall(CHESS_WORDS, request.text)
        assert not request.images
        assert not any(each.name in request.text for each in CODED if "_" in each.name)
    assert all(call.prompt.boards for call in log.calls)
