"""The strongest connections between units."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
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
    weights: Mapping[str, int] = {}  # by route: a source reaches a dense layer twice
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
    first = net.fc0_weights[stack], trace.pairs.reshape(len(trace), -1)
    second = net.fc1_weights[stack, :, :used], trace.fc1_inputs[:, :used]
    return [
        *_layer(pairs, ("our view", "their view"), fc0 + skip, *first),
        *_layer(fc0, ("squared", "clipped"), fc1, *second),
    ]


def _layer(
    sources: list[Unit], routes: Sequence[str], targets: list[Unit], weights: Array, inputs: Array
) -> list[Link]:
    shape = len(targets), len(routes), len(sources)
    influence = np.abs(weights * inputs.std(axis=0)).reshape(shape).sum(axis=1)
    shares = influence / np.maximum(influence.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    by_target, by_source = ((-shares).argsort(axis).argsort(axis) < LINKS_SHOWN for axis in (1, 0))
    return [
        Link(
            sources[j].name,
            targets[i].name,
            dict(zip(routes, weights.reshape(shape)[i, :, j].tolist(), strict=True)),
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
