"""The workbench's calls, over HTTP."""

import re
import signal
import socket
import subprocess

import chess
import httpx
import pytest

from chessinterp.atlas.workbench.app import MAX_REQUEST_BYTES
from chessinterp.atlas.workbench.state import current_state
from chessinterp.boards.fen import boards_from_fens
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import default_net
from chessinterp.nnue.regime import evaluation
from chessinterp.store.submissions import dispute
from chessinterp.store.trying import try_in_warehouse
from chessinterp_tests.atlas.examples import OTHER
from chessinterp_tests.commands import chessinterp, command_line

ROOK_AND_BISHOP_UP = "4k3/pp3ppp/8/8/2B5/8/PP3PPP/R3K3 b - - 0 30"


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server, timeout=None, trust_env=False) as client:
        yield client


@pytest.fixture
def ask(client, server):
    def ask(call, status=200, **request):
        response = client.post(f"/api/{call}", json=request, headers={"Origin": server})
        assert response.status_code == status, response.text
        return response.json()

    return ask


def test_the_evaluation_is_the_nets_and_zeroing_takes_the_units_effect_away(ask):
    answer = ask("position", fen=ROOK_AND_BISHOP_UP)
    for_black = evaluation(Kernel(default_net()).trace(boards_from_fens([ROOK_AND_BISHOP_UP])))[0]
    assert answer["outputs"]["evaluation"] == -for_black > 0
    strongest = max(answer["units"], key=lambda unit: abs(unit["effect"]))
    zeroed = ask("position", fen=ROOK_AND_BISHOP_UP, zeroed=[strongest["unit"]])
    assert zeroed["untouched"] == answer["outputs"]
    assert zeroed["outputs"]["evaluation"] == -for_black - strongest["effect"] != -for_black


@pytest.mark.parametrize(
    ("fen", "used", "reason"),
    [
        (ROOK_AND_BISHOP_UP, True, "2,101"),
        (chess.STARTING_FEN, False, "gap is 0"),
        ("4k3/8/8/8/8/8/8/Q3R1K1 b - - 0 1", False, "in check"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1", False, "gap is 0"),
    ],
)
def test_whether_the_engine_would_use_the_net(ask, fen, used, reason):
    engine = ask("position", fen=fen)["engine"]
    assert engine["used"] == used
    assert reason in engine["reason"]


def test_warnings_come_with_the_sentences(ask):
    assert (
        "disputed" in ask("position", fen=ROOK_AND_BISHOP_UP, unit="pair_00")["chosen"]["warnings"]
    )
    units = ask("position", fen=ROOK_AND_BISHOP_UP, explainer=OTHER)["units"]
    assert {unit["unit"] for unit in units if unit["warnings"]} == {"factor_a00", "pair_00"}


def test_a_new_dispute_shows_without_a_restart(warehouse):
    assert not current_state(warehouse).records.leading("pair_00").disputes
    dispute(warehouse, "formula", "pair_00", "No.")
    assert "disputed" in current_state(warehouse).records.leading("pair_00").warnings


@pytest.mark.parametrize(
    ("call", "asked", "cause"),
    [
        ("position", {"fen": "8/8/8/8/8/8/8/8 w - - 0 1"}, "no king"),
        ("position", {"fen": "rubbish"}, "not a FEN"),
        ("position", {"fen": 3}, "fen: "),
        ("position", {"fen": chess.STARTING_FEN, "zeroed": ["pair_64"]}, "No unit matches"),
        ("pasted-game", {"text": "1. e4 e5 2. Ke3"}, "Ke3"),
        ("stored-game", {"game_id": "' OR 1 --"}, "no train or selection game"),
        ("score", {"unit": "pair_00", "code": "def f(:"}, "line 1"),
    ],
)
def test_bad_input_gets_a_message(ask, call, asked, cause):
    assert cause in ask(call, 400, **asked)["error"]


def test_a_request_past_the_limit_is_refused(ask):
    assert "too long" in ask("pasted-game", 413, text=" " * MAX_REQUEST_BYTES)["error"]


def test_held_out_games_are_not_served(ask, rich_warehouse):
    query = (
        "SELECT split, min(game_id) AS id, arg_min(plies, game_id) AS plies FROM games GROUP BY 1"
    )
    games = {row["split"]: row for row in rich_warehouse.rows(query)}
    steps = ask("stored-game", game_id=games["train"]["id"])["steps"]
    assert len(steps) == games["train"]["plies"] + 1
    for split in ("confirmation", "audit"):
        ask("stored-game", 400, game_id=games[split]["id"])


def test_a_scorer_gets_the_scores_of_the_command_line(ask, rich_warehouse):
    code = "def f(board, perspective, c):\n    return c['own_material']"
    unit = default_net().unit("pair_00")
    expected = try_in_warehouse(rich_warehouse, unit, Hypothesis("", code), None)
    answer = ask("score", unit=unit.name, code=code)
    assert (answer["split"], answer["fidelity"]) == ("selection", expected["fidelity"])
    crashing = ask("score", unit=unit.name, code=code.replace("c['own_material']", "1 / 0"))
    assert "ZeroDivisionError" in crashing["error"]


def test_only_its_own_pages_may_ask(client, server):
    def status(**headers):
        return client.post(
            "/api/position", json={"fen": ROOK_AND_BISHOP_UP}, headers=headers
        ).status_code

    assert status(Origin=server) == status(Host="localhost:9", Origin="http://localhost:9") == 200
    assert status() == status(Origin="null") == status(Origin="http://127.0.0.1:9") == 403
    for name in ("other.example", "127.0.0.1.other.example"):
        assert status(Origin=f"http://{name}") == status(Host=name, Origin=f"http://{name}") == 403
        assert client.get("/", headers={"Host": name}).status_code == 403
    assert client.get("/").status_code == 200
    assert client.get("/%2e%2e/warehouse.json").status_code == 404


def test_serve_starts_refuses_a_taken_port_and_stops(finished_warehouse):
    command = command_line("serve", "--port", 0, warehouse=finished_warehouse.folder)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = next(m[0] for line in process.stdout if (m := re.search(r"http\S+", line)))
            page = httpx.get(f"{address}units/pair_00.html", timeout=None, trust_env=False)
            assert "pair_00" in page.text
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = "serve", "--port", taken.getsockname()[1]
        refused = chessinterp(*arguments, warehouse=finished_warehouse.folder, succeeds=False)
    assert "Try another --port" in refused.stderr
