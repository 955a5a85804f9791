"""The official Lichess exports, fetched only as far as they are read, and kept for next time."""

import hashlib
import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import httpx
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from chessinterp.corpus.request import CorpusRequest, download_path, is_download
from chessinterp.corpus.text import LocalFile, Source
from chessinterp.errors import ChessinterpError

RETRY_SECONDS = (0.5, 2.0, 8.0)  # the waits after each failure in a row
TIMEOUT_SECONDS = 30.0

_log = logging.getLogger(__name__)
_CHECKSUM = re.compile(r"([0-9a-f]{64}) +\*?(?:\S*/)?(\S+)")
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


def open_source(name: str, request: CorpusRequest | None = None) -> Source:
    if not is_download(name):
        return LocalFile(name)
    request = request or CorpusRequest()
    url = f"{request.lichess_database_url.rstrip('/')}/{download_path(name)}"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Download(name, url, request.download_folder or cache / "chessinterp" / "downloads")


class _Manifest(BaseModel):
    """What the kept bytes are the beginning of."""

    format: int = 1
    url: str
    size: int
    version: str | None  # the server's ETag or date
    checked: bool = False


class _Interrupted(Exception):
    """A failure that another try may get past."""


class Download(Source):
    """Reads the kept bytes first, then asks the server for what follows and keeps that too."""

    def __init__(self, name: str, url: str, folder: Path) -> None:
        super().__init__(name)
        self._url = url
        self._path = folder / url.rpartition("/")[2]
        self._manifest_path = self._path.with_suffix(".json")
        self._manifest: _Manifest | None = None
        self._held, self._connection = ExitStack(), ExitStack()
        self._body: Iterator[bytes] | None = None

    def fetch(self, count: int) -> bytes:
        try:
            manifest = self._manifest or self._begin()
            while self._kept() <= self.offset < manifest.size:
                self._retrying(self._extend)
            if self._kept() >= manifest.size and not manifest.checked:
                self._retrying(self._check)
            with self._path.open("rb") as file:
                file.seek(self.offset)
                return file.read(count)
        except OSError as error:
            raise ChessinterpError(f"cannot keep {self.name} in {self._path}: {error}") from None

    def close(self) -> None:
        self._connection.close()
        self._held.close()
        super().close()

    def _kept(self) -> int:
        return self._path.stat().st_size

    def _begin(self) -> _Manifest:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._held.enter_context(FileLock(self._path.with_suffix(".lock"), thread_local=False))
        self._path.touch()
        try:
            self._manifest = _Manifest.model_validate_json(self._manifest_path.read_bytes())
        except (FileNotFoundError, ValidationError):
            self._manifest = None
        if self._manifest is None or self._manifest.url != self._url:
            self.discard()
            self._retrying(self._connect)
        assert self._manifest is not None
        self.size = self._manifest.size
        return self._manifest

    def discard(self) -> None:
        self._manifest = None
        self._manifest_path.unlink(missing_ok=True)
        self._path.write_bytes(b"")

    def _retrying(self, step: Callable[[], None]) -> None:
        for wait in (*RETRY_SECONDS, None):
            try:
                step()
                return
            except (httpx.HTTPError, _Interrupted) as error:
                self._connection.close()
                self._body = None
                if wait is None:
                    raise ChessinterpError(
                        f"cannot download {self.name} from {self._url}: {error}. "
                        "What has arrived is kept: run again to resume."
                    ) from None
                time.sleep(wait)
            except httpx.InvalidURL as error:
                raise ChessinterpError(f"cannot download from {self._url}: {error}") from None

    def _get(self, url: str, headers: dict[str, str]) -> httpx.Response:
        headers = {"Accept-Encoding": "identity", **headers}
        response = self._connection.enter_context(
            httpx.stream(
                "GET", url, headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True
            )
        )
        if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise _Interrupted(f"the server answered {response.status_code}")
        return response

    def _connect(self) -> None:
        kept = self._kept()
        response = self._get(self._url, {"Range": f"bytes={kept}-"} if kept else {})
        outgrown = kept and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE
        if not response.is_success and not outgrown:
            raise ChessinterpError(
                f"cannot download {self.name}: {self._url} answered {response.status_code}"
            )
        start, size = (0, 0) if outgrown else self._extent(response)
        version = response.headers.get("ETag") or response.headers.get("Last-Modified")
        manifest = _Manifest(url=self._url, size=size, version=version)
        if start > kept or manifest != (self._manifest or manifest):
            self.discard()
            raise ChessinterpError(f"{self.name} has changed on the server: run again to restart")
        self._manifest = manifest
        self._manifest_path.write_text(manifest.model_dump_json())
        self._body = _without_first(response.iter_raw(), kept - start)  # Range may be ignored

    def _extent(self, response: httpx.Response) -> tuple[int, int]:
        """Where the response starts in the file, and the file's size."""
        if found := _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", "")):
            return int(found[1]), int(found[2])
        if not response.headers.get("Content-Length", "").isdecimal():
            raise ChessinterpError(f"cannot download {self.name}: {self._url} gives no size")
        return 0, int(response.headers["Content-Length"])

    def _extend(self) -> None:
        if self._body is None:
            self._connect()
        assert self._body is not None
        data = next(self._body, b"")
        if not data:
            raise _Interrupted("the connection closed early")
        with self._path.open("ab") as file:
            file.write(data)

    def _check(self) -> None:
        assert self._manifest is not None
        published = self._published_checksum()
        if published is None and self.name != "lichess":  # the puzzles have none
            _log.warning("%s has no published checksum, so it was not checked", self.name)
        with self._path.open("rb") as file:
            if published and published != hashlib.file_digest(file, "sha256").hexdigest():
                self.discard()
                raise ChessinterpError(
                    f"{self.name} does not match its published checksum and was deleted: run again"
                )
        self._manifest.checked = True
        self._manifest_path.write_text(self._manifest.model_dump_json())

    def _published_checksum(self) -> str | None:
        response = self._get(f"{self._url.rpartition('/')[0]}/sha256sums.txt", {})
        listing = response.read().decode(errors="replace") if response.is_success else ""
        return {name: digest for digest, name in _CHECKSUM.findall(listing)}.get(self._path.name)


def _without_first(pieces: Iterator[bytes], count: int) -> Iterator[bytes]:
    for piece in pieces:
        if len(piece) > count:
            yield piece[count:]
        count = max(count - len(piece), 0)
