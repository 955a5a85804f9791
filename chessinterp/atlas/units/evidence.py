"""What the `train` positions show about a population's units, whoever explains them.

It changes only with the positions or the net, so the atlas keeps it: redoing a unit loads no pool.
"""

import gzip
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from chessinterp.arrays import Array, Floats, Ints
from chessinterp.atlas.site import PRIVATE, Site
from chessinterp.atlas.units.examples import example_boards
from chessinterp.atlas.units.wiring import stack_links
from chessinterp.boards.batch import BLACK, KINGS, WHITE
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.pool import Pool
from chessinterp.nnue.units import Unit, by_population
from chessinterp.store.benches import BenchPlan, open_bench

MOST_BINS = 48
SURVEYED_SAMPLES = 20_000  # for spreads and frequencies, which need no more
TOP_SHARE = 0.05


def evidence_file(population: str) -> str:
    return f"{PRIVATE}/{population}.json.gz"


def read_evidence(site: Site, population: str) -> dict[str, Any]:
    return json.loads(gzip.decompress(site.read(evidence_file(population))))


def write_evidence(site: Site, plan: BenchPlan, population: str) -> None:
    bench = open_bench(plan)
    units = by_population(bench.net.units)[population]
    pool = bench.pool(units[0], "train")
    evidence: dict[str, Any] = {"units": {}, "links": []}
    if len(pool):
        surveyed = pool.head(SURVEYED_SAMPLES)
        for unit, maps in zip(units, _maps(surveyed, units), strict=True):
            evidence["units"][unit.name] = _of_unit(pool, unit) | maps
        if units[0].stack is not None:
            evidence["links"] = stack_links(bench.net, units[0].stack, surveyed.trace)
    site.write(evidence_file(population), gzip.compress(json.dumps(evidence).encode(), 1, mtime=0))


def _of_unit(pool: Pool, unit: Unit) -> dict[str, Any]:
    activation, fc2 = pool.activation(unit), pool.forward.net.fc2_weights
    # Activations are whole numbers: bins of unequal content would comb the histogram.
    lowest = int(activation.min())
    width = int(np.ptp(activation)) // MOST_BINS + 1
    counts = np.bincount((activation.astype(np.int64) - lowest) // width)
    return {
        "samples": len(activation),
        "counts": counts.tolist(),
        "edges": (lowest - 0.5 + width * np.arange(len(counts) + 1)).tolist(),
        "boards": example_boards(pool, unit, activation),
        "output_weight": int(fc2[unit.stack, unit.index]) if unit.kind == "fc1" else None,
    }


def _occupancy(samples: Samples) -> Array:
    """bool[samples, 2, 6, 64]: our and their pieces, in the net's frame."""
    bits = np.unpackbits(samples.boards.bitboards.view(np.uint8), axis=1, bitorder="little")
    planes = bits.view(np.bool_).reshape(len(samples), 8, 8, 8)  # bitboard, rank, file
    black = ~samples.perspective
    planes[black] = planes[black][:, [*range(WHITE), BLACK, WHITE], ::-1]
    on_the_left = (planes[:, KINGS] & planes[:, WHITE])[..., :4].any(axis=(1, 2))
    planes[on_the_left] = planes[on_the_left][..., ::-1]
    return (planes[:, WHITE:, None] & planes[:, None, :WHITE]).reshape(len(samples), 2, WHITE, 64)


def _maps(pool: Pool, units: list[Unit]) -> Iterator[dict[str, list[int]]]:
    """A factor or pair has weights to show, averaged by where our king stands. A stack unit has
    none from the board, and shows which pieces come with its highest values."""
    occupancy = _occupancy(pool.samples)
    counts = occupancy.sum(axis=0)
    for unit in units:
        if unit.stack is None:
            yield {"kings": counts[0, KINGS].tolist()}
        elif len(top := _top_samples(pool.activation(unit))):
            excess = occupancy[top].sum(axis=0) / len(top) - counts / len(pool)
            yield {"contrast": np.rint(100 * excess).astype(int).reshape(-1).tolist()}
        else:
            yield {}


def _top_samples(activation: Floats) -> Ints:
    size = int(np.ceil(TOP_SHARE * len(activation)))
    top = np.argpartition(-activation, size - 1)[:size]
    return top[activation[top] > activation.min()]
