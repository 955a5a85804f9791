"""The protocol against a real server: llama.cpp with SmolLM2-135M. Its hypotheses are poor."""

import json
import os
import socket
import subprocess
import time

import httpx
import pytest

from chessinterp.explainers.llm.caller import Caller
from chessinterp.explainers.llm.calls import ANSWERED, StoppedError
from chessinterp.explainers.llm.explainer import Prompter
from chessinterp.explainers.llm.options import LlmOptions, Price
from chessinterp.explainers.llm.prompt import Message, Prompt
from chessinterp.explainers.llm.session import explain_units
from chessinterp.explainers.llm.variants import parse_variant
from chessinterp_tests.explainers.llm.scripted import KEY, MemoryLog, point_at
from chessinterp_tests.support import REPOSITORY, require

LLAMA = REPOSITORY / ".tools" / "llama" / "bin" / "llama-server"
MODEL = REPOSITORY / ".tools" / "smollm2-135m.gguf"
START_SECONDS = 120


@pytest.fixture(scope="module")
def llama_url(tmp_path_factory):
    require(LLAMA.exists() and MODEL.exists(), "needs `scripts/fetch-llama.sh .tools`")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [LLAMA, "--model", MODEL, "--host", "127.0.0.1", "--port", str(port), "--offline"]
    # One thread, since llama.cpp's threads spin when other tests hold the cores.
    command += ["--api-key", KEY, "--ctx-size", "8192", "--parallel", "1", "--threads", "1"]
    command += ["--temp", "0", "--no-warmup"]
    # This build has no vector instructions for 16-bit floats, and is far slower with them.
    command += ["--flash-attn", "off", "--cache-type-k", "f32", "--cache-type-v", "f32"]
    log = tmp_path_factory.mktemp("llama") / "server.log"
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_healthy(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def is_healthy(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False


@pytest.fixture(autouse=True)
def use_llama(server, llama_url, monkeypatch):
    point_at(monkeypatch, llama_url)


def test_a_unit_goes_through_its_rounds(bench):
    # Blind, because its prompts are the shortest, and reading them is what takes the time.
    variant, log = parse_variant("smollm2+blind+no-digest"), MemoryLog()
    prices = {"smollm2": Price(input=1, output=1)}
    options = LlmOptions(prompt_boards=3, max_reply_tokens=150, prices=prices)
    prompter, unit = Prompter(bench, variant, options, {}), bench.net.unit("factor_b07")
    ((_, rounds),) = explain_units([unit], prompter, Caller(variant, options, log))
    assert len(rounds) == len(log.calls) > 1
    for each, call in zip(rounds, log.calls, strict=True):
        answer = call.answer
        assert answer.outcome in ANSWERED
        assert (each.hypothesis is not None) == (answer.outcome == "ok")
        assert each.score or each.error
        assert 500 < answer.input_tokens <= call.prompt.estimated_tokens
        assert call.cost == pytest.approx((answer.input_tokens + answer.output_tokens) / 1e6)


def ask(text, images=(), **options):
    caller = Caller(parse_variant("smollm2"), LlmOptions(**options), MemoryLog())
    return caller.answer("unit", 0, Prompt((Message("user", text),), images=images))


def test_the_server_keeps_to_the_schema_and_the_token_limit():
    question = 'Repeat this JSON: {"description": "Adds one.", "code": "x + 1"}'
    answer = ask(question, max_reply_tokens=150)
    assert (answer.outcome, set(json.loads(answer.reply))) == ("ok", {"description", "code"})
    cut = ask(question, max_reply_tokens=3)
    assert (cut.outcome, cut.output_tokens) == ("cut_off", 3)


def test_a_prompt_beyond_the_context_is_rejected():
    assert ask("a1 " * 9000).outcome == "rejected"


def test_an_image_stops_the_run_with_advice():
    image = "<image: 4k3/8/8/8/8/8/8/4K3, White below>"
    with pytest.raises(StoppedError, match="takes no images"):
        ask(f"Look:\n{image}\nWhat is it?", (image,))


def test_a_wrong_key_stops_the_run(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-another-key")
    with pytest.raises(StoppedError, match="refused the key"):
        ask("Hello")
