"""Write a warehouse's `formula` hypotheses into the package, as the explainer `published`.

python scripts/publish_formulas.py WAREHOUSE "what the warehouse's games were"
"""

import argparse
import sys
from pathlib import Path

from chessinterp.errors import ChessinterpError
from chessinterp.explainers.published import PUBLISHED_FILE, write_published
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.nnue.net import read_net
from chessinterp.store.benches import published_hypotheses
from chessinterp.store.nets import net_path
from chessinterp.store.warehouse import Warehouse


def publish(folder: Path, fitted_on: str, output: Path) -> int:
    warehouse = Warehouse.open(folder)
    formulas = {
        unit: Formula.from_json(hypothesis.formula)
        for unit, hypothesis in published_hypotheses(warehouse, "formula").items()
        if hypothesis.formula is not None
    }
    if not formulas:
        raise ChessinterpError(f"{folder} has no current formulas. Run `chessinterp run` first.")
    net = read_net(net_path(warehouse, warehouse.ledger()))
    write_published(formulas, net.name, fitted_on, output)
    return len(formulas)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=Path)
    parser.add_argument("fitted_on", help="a line on the games, kept in the file")
    parser.add_argument("-o", "--output", type=Path, default=PUBLISHED_FILE)
    arguments = parser.parse_args()
    try:
        count = publish(arguments.warehouse, arguments.fitted_on, arguments.output)
    except ChessinterpError as error:
        sys.exit(str(error))
    print(f"Wrote {count} formulas to {arguments.output}.")


if __name__ == "__main__":
    main()
