"""Requests against a scripted server: outcomes, retries, caps, costs and reuse."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from chessinterp.errors import ChessinterpError
from chessinterp.explainers.llm.caller import Caller
from chessinterp.explainers.llm.calls import CapReachedError, StoppedError
from chessinterp.explainers.llm.options import LlmOptions, Price
from chessinterp.explainers.llm.prompt import Message, Prompt
from chessinterp.explainers.llm.reply import parse_reply
from chessinterp.explainers.llm.variants import Variant, parse_variant
from chessinterp_tests.explainers.llm.scripted import (
    HANG_UP,
    KEY,
    MATERIAL,
    MemoryLog,
    Response,
    completion,
    failure,
    hypothesis,
    point_at,
)

IMAGE = "<image: 4k3/8/8/8/8/8/8/4K3, White below>"
PROMPT = Prompt((Message("user", f"Look:\n{IMAGE}\nWhat is it?"),), images=(IMAGE,))
PRICES = {"m": Price(input=2, output=10, cached_input=0.5)}


def make_caller(log=None, reuse=True, **options):
    log = log or MemoryLog()
    return Caller(parse_variant("m+run2"), LlmOptions(**options), log, reuse), log


def test_a_request_asks_for_the_reply_schema_and_is_logged_with_its_cost(server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    usage["prompt_tokens_details"] = {"cached_tokens": 400}
    server.answer_in_turn(hypothesis(usage=usage))
    caller, log = make_caller(prices=PRICES)
    assert parse_reply(caller.answer("u", 0, PROMPT).reply).code == MATERIAL
    (request,), (call,) = server.requests, log.calls
    assert request.authorization == f"Bearer {KEY}"
    assert set(request.body) == {"model", "messages", "max_completion_tokens", "response_format"}
    assert request.body["model"] == "m"
    schema = request.body["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (["description", "code"], False)
    assert [url[:22] for url in request.images] == ["data:image/png;base64,"]
    assert call.cost == pytest.approx((600 * 2 + 400 * 0.5 + 100 * 10) / 1e6)


@pytest.mark.parametrize(
    ("response", "outcome", "reason", "requests"),
    [
        (completion(None, refusal="I cannot"), "refusal", "refused: I cannot", 1),
        (completion(None, "content_filter"), "refusal", "content filter", 1),
        (hypothesis(finish_reason="length"), "cut_off", "cut off", 1),
        (completion(""), "malformed", "empty", 1),
        (completion("It likes rooks."), "malformed", "Invalid JSON", 1),
        (completion('{"description": "x"}'), "malformed", "code: Field required", 1),
        (hypothesis(code=" "), "malformed", "code: it is empty", 1),
        (hypothesis(description="word " * 61), "malformed", "61 words", 1),
        (failure(429, "slow down", retry_after="0"), "rate_limit", "slow down", 3),
        (failure(503, "busy"), "server_error", "HTTP 503: busy", 3),
        (Response("<html>a portal</html>"), "server_error", "not a chat completion", 3),
        (Response({"choices": []}), "server_error", "not a chat completion", 3),
        (HANG_UP, "server_error", "connection was lost", 3),
        (failure(400, "exceeds the context size"), "rejected", "context size", 1),
    ],
)
def test_a_failure_is_an_answer_with_its_reason(server, response, outcome, reason, requests):
    server.answer_in_turn(response)
    caller, log = make_caller(call_retries=2)
    answer = caller.answer("u", 0, PROMPT)
    assert (answer.outcome, len(server.requests), len(log.calls)) == (outcome, requests, requests)
    assert reason in answer.error


def test_a_time_out_has_no_known_cost_and_is_charged_in_full(server):
    release = threading.Event()
    server.script = lambda request: release.wait() and hypothesis()
    caller, log = make_caller(call_timeout=0.05, call_retries=0, prices=PRICES)
    assert caller.answer("u", 0, PROMPT).outcome == "timeout"
    release.set()
    assert log.calls[0].cost is None
    assert caller.budget.dollars == PRICES["m"].of(PROMPT.estimated_tokens, 8000)


def test_a_retry_can_succeed(server):
    server.answer_in_turn(failure(429, "slow down"), failure(500, "oops"), hypothesis(usage=None))
    caller, log = make_caller()
    assert caller.answer("u", 0, PROMPT).outcome == "ok"
    assert [call.answer.outcome for call in log.calls] == ["rate_limit", "server_error", "ok"]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (failure(401, f"Incorrect API key provided: {KEY}"), "refused the key"),
        (failure(404, "no such model", "model_not_found"), "does not know the model 'm'"),
        (failure(400, "Invalid model name passed in"), "does not know the model 'm'"),
        (failure(429, "check your plan", "insufficient_quota"), "quota is exhausted"),
        (failure(400, "response_format json_schema is not supported"), "follows a schema"),
        (failure(500, "image input is not supported"), "takes no images"),
    ],
)
def test_a_hopeless_request_is_sent_once_and_stops_every_thread(server, response, message):
    server.answer_in_turn(response)
    caller, log = make_caller()
    with ThreadPoolExecutor(4) as threads:
        futures = [threads.submit(caller.answer, str(n), 0, PROMPT) for n in range(8)]
    errors = [future.exception() for future in futures]
    assert all(isinstance(error, StoppedError) and message in str(error) for error in errors)
    assert len(server.requests) == 1
    assert KEY not in repr([errors, log.calls])


def test_a_server_that_is_down_stops_the_run(monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        point_at(monkeypatch, f"http://me:hush@127.0.0.1:{unheard.getsockname()[1]}/v1")
        with pytest.raises(StoppedError, match=r"Cannot reach 127\.0\.0\.1") as raised:
            make_caller()[0].answer("u", 0, PROMPT)
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "key", "message"),
    [
        ("", "", "Set OPENAI_API_KEY"),
        ("127.0.0.1:1", KEY, "should look like"),
        ("http://127.0.0.1:port", KEY, "should look like"),
        ("http://127.0.0.1:1", "sk-é", "characters that no key has"),
    ],
)
def test_a_wrong_environment_is_refused_before_any_request(monkeypatch, url, key, message):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(StoppedError, match=message):
        make_caller()


def answer_many(caller):
    with ThreadPoolExecutor(8) as threads:
        futures = [threads.submit(caller.answer, str(n), 0, PROMPT) for n in range(40)]
    assert isinstance(futures[-1].exception(), CapReachedError)


def test_a_model_without_a_price_runs_under_the_cap_on_calls(server):
    answer_many(make_caller(max_calls=5, max_dollars=0)[0])
    assert len(server.requests) == 5


def test_concurrent_calls_fill_the_cap_on_dollars_and_never_pass_it(server):
    caller, log = make_caller(prices=PRICES, max_dollars=0.05, max_reply_tokens=1000)
    answer_many(caller)
    reserved = PRICES["m"].of(PROMPT.estimated_tokens, 1000)
    assert 0.05 - reserved < sum(call.cost for call in log.calls) <= 0.05


def test_an_answer_is_paid_for_once_unless_forced(server):
    caller, log = make_caller()
    first = caller.answer("u", 0, PROMPT)
    assert make_caller(log, max_calls=0)[0].answer("u", 0, PROMPT) == first
    assert len(server.requests) == 1
    make_caller(log, reuse=False)[0].answer("u", 0, PROMPT)
    assert len(server.requests) == 2


def test_a_cut_off_reply_is_asked_again_only_with_more_room(server):
    server.answer_in_turn(completion("{", "length"), hypothesis())
    log = MemoryLog()
    callers = [make_caller(log, max_reply_tokens=tokens)[0] for tokens in (50, 50, 51)]
    assert [each.answer("u", 0, PROMPT).outcome for each in callers] == ["cut_off"] * 2 + ["ok"]
    assert len(server.requests) == 2


def test_an_image_line_echoed_by_a_model_stays_text():
    echo = Prompt((Message("user", "<image: 9999999999999999, White below>"),))
    assert echo.for_sending() == [{"role": "user", "content": echo.messages[0].content}]


def test_fences_and_control_characters_are_dropped_from_a_reply():
    inner = json.dumps({"description": " a\n\x1b b ", "code": f"```python\n{MATERIAL}```", "x": 1})
    reply = parse_reply(f"```json\n{inner}\n```")
    assert (reply.description, reply.code) == ("a b", MATERIAL)


def test_variants_combine_and_wrong_names_are_refused():
    name = "org/model:7b+no-digest+blind+run3"
    assert parse_variant(name) == Variant(name, "org/model:7b", False, True, False)
    for wrong in ("", "a|b", "+blind", "m+", "m+deaf", "m+run1", "m+blind+formula", "m" * 200):
        with pytest.raises(ChessinterpError):
            parse_variant(wrong)
