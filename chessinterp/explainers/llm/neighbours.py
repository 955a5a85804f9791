"""The earlier units whose hypotheses a unit's prompt quotes."""

from typing import Literal, NamedTuple

import numpy as np

from chessinterp.evaluation.bench import Bench
from chessinterp.nnue.units import FC0_WIDTH, Unit

HEAVIEST_INPUTS = 4


class Input(NamedTuple):
    unit: Unit
    route: Literal["factor", "own", "opposite", "squared", "clipped"]
    weight: int | None = None


def inputs_of(bench: Bench, unit: Unit) -> list[Input]:
    """A pair's factors, or the inputs that add most variance to a stack unit on `train`."""
    net = bench.net
    if unit.kind == "factor":
        return []
    if unit.stack is None:
        return [Input(factor, "factor") for factor in net.factors(unit)]
    trace = bench.calibration(unit).trace
    if unit.kind == "fc1":
        sources = [u for u in net.units if u.stack == unit.stack and u.kind == "fc0"]
        inputs = [Input(u, "squared") for u in sources] + [Input(u, "clipped") for u in sources]
        values = trace.fc1_inputs[:, : 2 * (FC0_WIDTH - 1)]
        weights = net.fc1_weights[unit.stack, unit.index, : len(inputs)]
    else:
        sources = [u for u in net.units if u.kind == "pair"]
        inputs = [Input(u, "own") for u in sources] + [Input(u, "opposite") for u in sources]
        values = trace.pairs.reshape(len(trace), -1)
        weights = net.fc0_weights[unit.stack, unit.index]
    influence = np.abs(weights * values.std(axis=0))
    heaviest = np.argsort(-influence, kind="stable")[:HEAVIEST_INPUTS]
    return [inputs[j]._replace(weight=int(weights[j])) for j in heaviest if influence[j] > 0]
