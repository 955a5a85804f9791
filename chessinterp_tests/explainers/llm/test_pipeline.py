"""Language models in the warehouse: the stages, the log, the check and the command line."""

import json
import signal
import subprocess
from dataclasses import replace
from uuid import uuid4

import chess
import pytest
from typer.testing import CliRunner

from chessinterp.cli.app import app
from chessinterp.errors import ChessinterpError
from chessinterp.explainers.llm.calls import Answer, Call, StoppedError
from chessinterp.explainers.llm.prompt import Message, Prompt
from chessinterp.nnue.units import unit_named
from chessinterp.pipeline.drivers import model
from chessinterp.pipeline.home import open_instance
from chessinterp.pipeline.launch import Launcher
from chessinterp.pipeline.main_job import explain
from chessinterp.pipeline.run import Run, SilentReporter
from chessinterp.pipeline.stages.hypotheses import build_hypotheses
from chessinterp.settings.model import load_settings
from chessinterp.store.call_log import WarehouseCallLog, boards_shown
from chessinterp_tests.commands import command_line
from chessinterp_tests.explainers.llm.scripted import KEY, completion, failure, hypothesis

FACTOR, OTHER_FACTOR, PAIR = map(unit_named, ("factor_a00", "factor_b00", "pair_00"))
UNUSABLE = completion("?")


def stage(warehouse, units, explainer="m", force=False, **settings):
    settings = load_settings(warehouse=warehouse.folder, prompt_boards=3, workers=1, **settings)
    run = Run(settings, warehouse, uuid4().hex, SilentReporter(), force)
    return build_hypotheses(run, explainer, units)


def runs_in_progress(warehouse):
    with open_instance(warehouse, []) as instance:
        return [run for run in instance.get_runs() if not run.is_finished]


def test_a_killed_run_resumes_without_repeating_a_call(warehouse, server, tmp_path, monkeypatch):
    arguments = ["run", "--explainer", "m", "--units", "factor_a00,pair_00", "--text-only"]
    arguments += ["--until", "selection", "--warehouse", str(warehouse.folder)]

    def run_here(*more):
        prices = {"CHESSINTERP_PRICES": '{"m": {"input": 2, "output": 10}}'}
        return (
            CliRunner().invoke(app, [*arguments, *more], env=prices, catch_exceptions=False).stdout
        )

    monkeypatch.chdir(tmp_path)
    dry = run_here("--dry-run")
    assert "# Unit factor_a00" in dry and "$" in dry and not server.requests

    def kill_at_third_call(request):
        if len(server.requests) == 3:
            running.extend(runs_in_progress(warehouse))
            process.send_signal(signal.SIGKILL)
        return hypothesis()

    server.script, running = kill_at_third_call, []
    process = subprocess.Popen(command_line(*arguments))
    assert process.wait() == -signal.SIGKILL
    assert (len(running), runs_in_progress(warehouse)) == (1, [])  # it must not block the queue
    assert "8 calls" in run_here()

    prompts = [request.text for request in server.requests]
    assert (len(prompts), len(set(prompts))) == (9, 8)  # only the call in flight was sent again
    assert not any(request.images for request in server.requests)
    calls = warehouse.rows("SELECT * FROM llm_calls ORDER BY started_at")
    assert [call["cost"] for call in calls] == [None] * 2 + [pytest.approx(0.003)] * 6
    assert {json.loads(call["prompt"])[1]["content"] in "".join(prompts) for call in calls} == {
        True
    }
    assert calls[-1]["neighbours"] == ["factor_a00"]
    files = (path for path in warehouse.folder.rglob("*") if path.is_file())
    assert not any(KEY.encode() in path.read_bytes() for path in files)


def test_one_commands_runs_share_the_cap_and_what_finished_is_scored(warehouse, server):
    server.answer_in_turn(UNUSABLE)
    settings = load_settings(warehouse=warehouse.folder, workers=1, max_calls=6, prompt_boards=3)
    explain(Launcher("test", settings, warehouse), "m", [FACTOR, PAIR], force=False)
    assert len(server.requests) == 6
    (record,) = warehouse.rows("SELECT * FROM atlas WHERE explainer = 'm'")
    assert (record["unit"], record["status"], record["description"]) == (
        FACTOR.name,
        "failed",
        None,
    )
    assert "malformed" in record["error"]
    compared = warehouse.query(
        "SELECT explainer, unit, status, other_status, flipped FROM comparisons ORDER BY explainer"
    )
    assert compared.rows() == [
        ("formula", FACTOR.name, "solved", "failed", True),
        ("m", FACTOR.name, "failed", "solved", True),
    ]


def test_a_change_of_code_costs_no_call_and_force_asks_again(warehouse, server, monkeypatch):
    assert stage(warehouse, [FACTOR, PAIR]) == [FACTOR, PAIR]
    assert stage(warehouse, [FACTOR, PAIR]) == []
    monkeypatch.setattr(model, "VERSION", model.VERSION + 1)
    assert (stage(warehouse, [FACTOR, PAIR]), len(server.requests)) == ([FACTOR, PAIR], 8)
    server.answer_in_turn(hypothesis(description="Something new."))
    assert (stage(warehouse, [FACTOR], force=True), len(server.requests)) == ([FACTOR], 12)
    assert stage(warehouse, [FACTOR, PAIR]) == []  # a quoted hypothesis is no part of a fingerprint
    assert (stage(warehouse, [FACTOR], "m+run2"), len(server.requests)) == ([FACTOR], 16)


def test_only_a_servers_failure_is_retried_and_not_for_ever(warehouse, server):
    server.script = lambda r: failure(503, "down") if r.unit == FACTOR.name else UNUSABLE
    redone = [set(stage(warehouse, [FACTOR, OTHER_FACTOR], call_retries=0)) for _ in range(4)]
    assert redone == [{FACTOR, OTHER_FACTOR}, {FACTOR}, {FACTOR}, set()]


def test_a_cut_off_unit_is_retried_when_replies_get_more_room(warehouse, server):
    server.answer_in_turn(completion("{", "length"))
    redone = [stage(warehouse, [FACTOR], max_reply_tokens=tokens) for tokens in (9, 9, 10, 10)]
    assert (redone, len(server.requests)) == ([[FACTOR], [], [FACTOR], []], 8)


def test_a_spent_quota_keeps_the_units_that_finished(warehouse, server):
    server.answer_in_turn(*[UNUSABLE] * 4, failure(429, "no credit", "insufficient_quota"))
    with pytest.raises(StoppedError, match="quota"):
        stage(warehouse, [FACTOR, PAIR])
    finished = warehouse.rows("SELECT DISTINCT unit FROM hypotheses WHERE explainer = 'm'")
    assert finished == [{"unit": FACTOR.name}]


def log_call(warehouse, explainer, round_number, listed, written=""):
    prompt = Prompt(
        (Message("user", f"Board\nFEN: {written or listed}\nWe are White."),), (listed,)
    )
    call = Call(explainer, FACTOR.name, 0, "m", prompt, 9, Answer("ok"), None, 0.0, None, 0.0)
    WarehouseCallLog(warehouse, explainer, "", "").record(replace(call, round=round_number))


def test_the_check_finds_a_held_out_board_however_it_was_shown(warehouse):
    fen = dict(warehouse.query("SELECT split, min(fen) FROM positions GROUP BY split").iter_rows())
    log_call(warehouse, "clean", 0, fen["train"])
    log_call(warehouse, "clean", 1, fen["selection"])
    log_call(warehouse, "early", 0, fen["selection"])
    log_call(warehouse, "listed", 1, fen["confirmation"], fen["train"])
    log_call(warehouse, "written", 1, fen["train"], fen["audit"])
    log_call(warehouse, "twin", 1, chess.Board(fen["audit"]).mirror().fen())
    leaks = {leak.split(",")[0] for leak in boards_shown(warehouse).leaks}
    assert leaks == {"early", "listed", "written", "twin"}
    assert boards_shown(warehouse, ["clean"]) == (2, {"selection": 1, "train": 1}, [])

    settings = load_settings(warehouse=warehouse.folder, workers=1, max_calls=0)
    with pytest.raises(ChessinterpError, match="prompts_hold_no_held_out_board"):
        explain(Launcher("test", settings, warehouse), "twin", [FACTOR], force=False)
