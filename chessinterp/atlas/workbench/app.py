"""The web application: the atlas's files, and the calls of its live pages."""

import json
import re
from contextlib import suppress

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chessinterp.atlas.build import build_atlas
from chessinterp.atlas.registry import calls
from chessinterp.errors import ChessinterpError
from chessinterp.settings.model import Settings
from chessinterp.store.locks import in_use
from chessinterp.store.nets import check_same_net
from chessinterp.store.warehouse import Warehouse

MAX_REQUEST_BYTES = 200_000
# Any port, so that the server can be reached through a tunnel.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
_RESPONSE_HEADERS = {
    "Cache-Control": "no-cache",  # a run may rebuild a page at any time
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def _refusal(message: str, status: int) -> Response:
    # json.dumps escapes lone surrogates, which a message may quote from the request.
    return Response(json.dumps({"error": message}), status, media_type="application/json")


class OwnPagesOnly:
    """Host stops a site whose name has been pointed at this machine. Origin stops any other
    site's page: a browser sends it with every POST, and a page cannot change it."""

    def __init__(self, app: ASGIApp):
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        app = self.app
        if scope["type"] == "http" and not self._allowed(scope):
            app = _refusal("Only the workbench's own pages, on this machine, may ask it.", 403)
        await app(scope, receive, send_with_headers)

    @staticmethod
    def _allowed(scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        only_reads = origin is None and scope["method"] in ("GET", "HEAD")
        return bool(_OWN_HOST.fullmatch(host)) and (only_reads or origin == f"http://{host}")


def create_app(settings: Settings, warehouse: Warehouse) -> Starlette:
    async def respond(request: Request) -> Response:
        call = calls().get(request.path_params["name"])
        if call is None:
            return _refusal("There is no such call.", 404)
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                return _refusal(f"That is too long: the limit is {MAX_REQUEST_BYTES:,} bytes.", 413)
        try:
            asked = call.request.model_validate_json(body)
        except ValidationError as error:
            first = error.errors()[0]
            return _refusal(": ".join(map(str, [*first["loc"][:1], first["msg"]])), 400)
        try:
            return JSONResponse(await run_in_threadpool(call.answer, settings, warehouse, asked))
        except ChessinterpError as error:
            return _refusal(str(error), 400)

    routes = [
        Route("/api/{name}", respond, methods=["POST"]),
        Mount("/", StaticFiles(directory=warehouse.atlas, html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(OwnPagesOnly)])


def prepare(settings: Settings, warehouse: Warehouse) -> None:
    """Builds any outdated page, and loads what the first visitor would else wait for."""
    check_same_net(warehouse, settings.net)
    with in_use(warehouse):
        build_atlas(warehouse)
    for call in calls().values():
        if call.warm_up is not None:
            with suppress(ChessinterpError):  # the page will show it
                call.answer(settings, warehouse, call.request.model_validate(call.warm_up))
