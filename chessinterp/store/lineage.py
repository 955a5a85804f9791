"""What was made from what.

A result is one partition of one asset. It is current while it is the latest of its partition and
the same holds for all its ancestors. Sources, the net and settings are results too, made of
nothing, so that changing one makes exactly its descendants stale.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

SETTINGS, SOURCE = "settings", "source"


def digest(value: Any) -> str:
    text = json.dumps(value, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Result:
    asset: str
    partition: str
    fingerprint: str
    inputs: tuple[str, ...] = ()  # fingerprints
    ancestors: tuple[str, ...] = ()
    detail: str | None = None  # JSON
    batch: str | None = None  # set once it is stored
    premises: tuple["Result", ...] = field(default=(), compare=False)  # committed along with it

    @property
    def details(self) -> dict[str, Any]:
        return json.loads(self.detail or "{}")


def setting(name: str, values: Mapping[str, Any]) -> Result:
    """Everything that a stage's results depend on, other than results: its version and settings."""
    detail = json.dumps(values, sort_keys=True, default=str)
    return Result(SETTINGS, name, digest([SETTINGS, name, values]), detail=detail)


def source(name: str, checksum: str) -> Result:
    """A file's fingerprint leaves its name out, so that moving it changes nothing."""
    return Result(SOURCE, name, digest([SOURCE, checksum]), detail=json.dumps({"sha256": checksum}))


def derive(
    asset: str,
    inputs: Iterable[Result],
    partition: str = "",
    content: Any = None,
    detail: Mapping[str, Any] | None = None,
) -> Result:
    """`content` is for results that their inputs do not determine, such as a model's reply."""
    parents = tuple(inputs)
    fingerprints = tuple(parent.fingerprint for parent in parents)
    # Sources are left out: there may be thousands, and the fingerprint of `games` covers them.
    ancestors = {
        fingerprint
        for parent in parents
        if parent.asset != SOURCE
        for fingerprint in (parent.fingerprint, *parent.ancestors)
    }
    return Result(
        asset,
        partition,
        digest([asset, partition, fingerprints, content]),
        fingerprints,
        tuple(sorted(ancestors)),
        None if detail is None else json.dumps(detail, sort_keys=True, default=str),
        premises=tuple(parent for parent in parents if parent.asset in (SETTINGS, SOURCE)),
    )


class Ledger:
    """The current results at one moment."""

    def __init__(self, results: Iterable[Result]):
        self._results = {(result.asset, result.partition): result for result in results}

    def get(self, asset: str, partition: str = "") -> Result | None:
        return self._results.get((asset, partition))

    def of_asset(self, asset: str) -> list[Result]:
        return [result for key, result in sorted(self._results.items()) if key[0] == asset]

    def has(self, wanted: Result) -> bool:
        """Whether the current result of that partition was made from the same inputs."""
        current = self.get(wanted.asset, wanted.partition)
        return current is not None and current.inputs == wanted.inputs
