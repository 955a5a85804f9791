"""The `published` explainer: the formulas that the search found on real games.

They ship with the package, and are tested again on the user's own positions like any other.
`scripts/publish_formulas.py` writes the file.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.bench import Bench
from chessinterp.explainers.rounds import Round
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.units import Unit

PUBLISHED_FILE = Path(__file__).with_name("published.json")
FORMAT_VERSION = 1


class PublishedExplainer:
    def __init__(self, bench: Bench, path: Path = PUBLISHED_FILE) -> None:
        net, self.formulas = read_published(path)
        if net != bench.net.name:
            raise ChessinterpError(
                f"The published formulas explain the net {net}, not {bench.net.name}. "
                "Use --explainer formula to search for this net's own."
            )

    def propose(self, unit: Unit, earlier: Sequence[Round]) -> Hypothesis | None:
        formula = self.formulas.get(unit.name)
        return None if earlier or formula is None else formula.hypothesis()


def published_digest() -> str:
    """Changes with the file, and so makes the results of an older one stale."""
    return hashlib.sha256(PUBLISHED_FILE.read_bytes()).hexdigest()[:16]


def read_published(path: Path = PUBLISHED_FILE) -> tuple[str, dict[str, Formula]]:
    """The net's name, and the formulas by unit."""
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        if record["version"] != FORMAT_VERSION:
            raise ValueError(f"its version is {record['version']!r}, not {FORMAT_VERSION}")
        formulas = record["formulas"].items()
        return record["net"], {unit: Formula.from_json(json.dumps(each)) for unit, each in formulas}
    except (OSError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise ChessinterpError(f"Cannot read the published formulas in {path}: {error}") from None


def write_published(
    formulas: Mapping[str, Formula], net: str, fitted_on: str, path: Path = PUBLISHED_FILE
) -> None:
    """One line a unit, so that a diff shows which formulas changed."""
    head = json.dumps({"version": FORMAT_VERSION, "net": net, "fitted_on": fitted_on})
    lines = ",\n".join(
        f"{json.dumps(unit)}:{formulas[unit].to_json()}" for unit in sorted(formulas)
    )
    path.write_text(f'{head[:-1]}, "formulas": {{\n{lines}\n}}}}\n', encoding="utf-8")
