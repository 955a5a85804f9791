"""The atlas's folder, which remembers what each of its files was made from."""

import fcntl
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from chessinterp.store.files import PARTIAL_SUFFIX, replace_file

PRIVATE = ".build"
_MANIFEST, _LOCK = f"{PRIVATE}/manifest.json", f"{PRIVATE}/lock"


@dataclass(frozen=True)
class Site:
    folder: Path

    def write(self, name: str, content: bytes) -> None:
        path = self.folder / name
        if not (path.exists() and path.read_bytes() == content):
            replace_file(path, content)

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Builds take turns, so that an older view of the warehouse never overwrites a newer."""
        (self.folder / PRIVATE).mkdir(parents=True, exist_ok=True)
        with (self.folder / _LOCK).open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            for left_by_a_kill in self.folder.rglob(f".*{PARTIAL_SUFFIX}"):
                left_by_a_kill.unlink(missing_ok=True)
            yield

    @contextmanager
    def updating(self, keys: Mapping[str, str]) -> Iterator[list[str]]:
        """Yields the names whose files must be written, since their keys have changed. They are
        struck from the manifest meanwhile: after a kill nobody knows which version they hold."""
        manifest = self._manifest()
        outdated = [
            name
            for name, key in keys.items()
            if manifest.get(name) != key or not (self.folder / name).exists()
        ]
        if outdated:
            self._record(dict.fromkeys(outdated, ""))
        yield outdated
        if outdated:
            self._record(keys)

    def _manifest(self) -> dict[str, str]:
        try:
            return dict(json.loads(self.read(_MANIFEST)))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def _record(self, keys: Mapping[str, str]) -> None:
        replace_file(self.folder / _MANIFEST, json.dumps({**self._manifest(), **keys}).encode())
