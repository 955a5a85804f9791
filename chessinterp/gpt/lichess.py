"""Games by id from the Lichess API, within its rules: one request at a time, a pause after 429."""

import hashlib
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import httpx

from chessinterp.errors import ChessinterpError
from chessinterp.progress import Progress, no_progress

EXPORT_PATH = "/api/games/export/_ids"
IDS_PER_REQUEST = 300
PAUSE_SECONDS = 60
ATTEMPTS = 3
TIMEOUT_SECONDS = 120
GAME_ID = re.compile(r"[A-Za-z0-9]{8}")


def fetch_games(
    game_ids: Iterable[str],
    server: str,
    cache: Path,
    progress: Progress = no_progress,
    sleep: Callable[[float], None] = time.sleep,
) -> list[Path]:
    """PGN files that hold the games, in any order. Lichess leaves out ids that it does not know.

    Each reply is kept in `cache` under the name of its request, so a stopped fetch resumes.
    """
    wanted = sorted({game_id for game_id in game_ids if GAME_ID.fullmatch(game_id)})
    cache.mkdir(parents=True, exist_ok=True)
    files = []
    with httpx.Client(timeout=TIMEOUT_SECONDS) as client:
        for start in range(0, len(wanted), IDS_PER_REQUEST):
            body = ",".join(wanted[start : start + IDS_PER_REQUEST])
            file = cache / f"{hashlib.sha256(f'{server} {body}'.encode()).hexdigest()[:16]}.pgn"
            if not file.exists():
                partial = file.with_suffix(".partial")
                partial.write_bytes(_export(client, server.rstrip("/"), body, sleep))
                partial.replace(file)
            files.append(file)
            progress(min(start + IDS_PER_REQUEST, len(wanted)), len(wanted))
    return [file for file in files if file.stat().st_size]


def _export(client: httpx.Client, server: str, body: str, sleep: Callable[[float], None]) -> bytes:
    headers = {"Accept": "application/x-chess-pgn", "Content-Type": "text/plain"}
    for attempt in range(ATTEMPTS):
        if attempt:
            sleep(PAUSE_SECONDS)
        try:
            reply = client.post(server + EXPORT_PATH, content=body, headers=headers)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ChessinterpError(f"Could not fetch games from {server}: {error}") from None
        if reply.status_code != httpx.codes.TOO_MANY_REQUESTS:
            break
    if reply.status_code != httpx.codes.OK:
        raise ChessinterpError(
            f"{server} answered {reply.status_code} {reply.reason_phrase} to a request for games. "
            "The games fetched so far are kept; run the command again later."
        )
    if reply.content.strip() and not reply.content.lstrip().startswith(b"["):
        raise ChessinterpError(f"{server} answered a request for games with something not PGN")
    return reply.content.strip()
