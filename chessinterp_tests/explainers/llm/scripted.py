"""A loopback server that speaks chat completions and answers as a test tells it to."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdef"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": None}
MATERIAL = "def f(board, perspective, c):\n    return c['material_difference']\n"
HANG_UP = object()


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", refusal=None, usage=USAGE):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return Response(
        {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}
    )


def hypothesis(code=MATERIAL, description="Rises with our lead in material.", **options):
    return completion(json.dumps({"description": description, "code": code}), **options)


def failure(status, message, code=None, **headers):
    return Response({"error": {"message": message, "code": code}}, status, headers)


@dataclass
class Request:
    body: dict
    authorization: str

    def _parts(self, kind):
        for message in self.body["messages"]:
            content = message["content"]
            parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
            yield from (part[kind] for part in parts if part["type"] == kind)

    @property
    def text(self):
        return "\n".join(self._parts("text"))

    @property
    def images(self):
        return [image["url"] for image in self._parts("image_url")]

    @property
    def unit(self):
        return re.search(r"# Unit (\w+)", self.text)[1]

    @property
    def round(self):
        return self.text.count("### Attempt")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request := Request(body, self.headers["Authorization"]))
        response = self.server.script(request)
        if response is HANG_UP:
            return
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(response.status)
            for name, value in {"Content-Type": "application/json", **response.headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.script = lambda request: hypothesis()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def answer_in_turn(self, *responses):
        """The last one is repeated."""
        queue = list(responses)
        self.script = lambda request: queue.pop(0) if len(queue) > 1 else queue[0]


@contextmanager
def serving(monkeypatch):
    with ScriptedServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        point_at(monkeypatch, server.url)
        try:
            yield server
        finally:
            server.shutdown()


def point_at(monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


class MemoryLog:
    def __init__(self):
        self.calls = []

    def spent(self):
        return 0, 0.0

    def record(self, call):
        self.calls.append(call)

    def answered(self, unit, prompt_digest):
        for call in reversed(self.calls):
            is_same = (call.unit, call.prompt.digest) == (unit, prompt_digest)
            if is_same and call.answer.outcome in ("ok", "refusal", "cut_off", "malformed"):
                return call.answer, call.max_reply_tokens
        return None
