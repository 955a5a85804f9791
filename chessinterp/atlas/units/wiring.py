"""The strongest connections between units."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from chessinterp.arrays import Array
from chessinterp.nnue.net import Net
from chessinterp.nnue.trace import Trace
from chessinterp.nnue.units import Unit

LINKS_SHOWN = 5


class Link(NamedTuple):
    source: str
    target: str
    route: str = ""  # each source reaches a dense layer twice
    weight: int | None = None
    share: float | None = None  # of the target's summed |weight| × standard deviation of input


def factor_links(units: Sequence[Unit]) -> list[Link]:
    factors, pairs = ([unit for unit in units if unit.kind == kind] for kind in ("factor", "pair"))
    return [Link(factor.name, pairs[factor.index % len(pairs)].name) for factor in factors]


def stack_links(net: Net, stack: int, trace: Trace) -> list[Link]:
    """Those into one stack's units that are among the strongest of either of their ends."""
    pairs = [unit for unit in net.units if unit.kind == "pair"]
    fc0, skip, fc1 = (
        [unit for unit in net.units if unit.stack == stack and unit.kind == kind]
        for kind in ("fc0", "skip", "fc1")
    )
    used = 2 * len(fc0)
    return [
        *_layer(
            [(unit, route) for route in ("our view", "their view") for unit in pairs],
            fc0 + skip,
            net.fc0_weights[stack],
            trace.pairs.reshape(len(trace), -1),
        ),
        *_layer(
            [(unit, route) for route in ("squared", "clipped") for unit in fc0],
            fc1,
            net.fc1_weights[stack, :, :used],
            trace.fc1_inputs[:, :used],
        ),
    ]


def _layer(
    sources: list[tuple[Unit, str]], targets: list[Unit], weights: Array, inputs: Array
) -> list[Link]:
    influence = np.abs(weights * inputs.std(axis=0))  # [targets, sources]
    shares = influence / np.maximum(influence.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    by_target, by_source = ((-shares).argsort(axis).argsort(axis) < LINKS_SHOWN for axis in (1, 0))
    return [
        Link(
            sources[j][0].name,
            targets[i].name,
            sources[j][1],
            int(weights[i, j]),
            round(float(shares[i, j]), 4),
        )
        for i, j in np.argwhere((by_target | by_source) & (shares > 0))
    ]


def strongest(
    links: Iterable[Link], dead: frozenset[str]
) -> tuple[dict[str, list[Link]], dict[str, list[Link]]]:
    """By unit, its inputs and its outputs. An output into a dead unit leads nowhere."""
    inputs: dict[str, list[Link]] = defaultdict(list)
    outputs: dict[str, list[Link]] = defaultdict(list)
    for link in sorted(links, key=lambda link: -(link.share or 0)):
        if len(inputs[link.target]) < LINKS_SHOWN:
            inputs[link.target].append(link)
        if len(outputs[link.source]) < LINKS_SHOWN and (link.target not in dead or not link.share):
            outputs[link.source].append(link)
    return inputs, outputs
