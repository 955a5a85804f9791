"""What an explanation has to beat, put through the same tests as any hypothesis."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from chessinterp.concepts.probes import Baselines, fit_baselines, linear_scorer
from chessinterp.evaluation.bench import Bench
from chessinterp.hypotheses.record import Scorer
from chessinterp.nnue.units import Unit, by_population

FITTING_SAMPLES = 40_000
MATERIAL = "material_difference"
BEST_CONCEPT, LASSO, MATERIAL_ALONE = "best_concept", "lasso", "material"


@dataclass(frozen=True)
class Probe:
    """A weighted sum of concepts. A single concept has the weight 1 or −1."""

    weights: Mapping[str, float]
    intercept: float = 0.0

    @property
    def scorer(self) -> Scorer:
        return linear_scorer(self.weights, self.intercept)

    @property
    def concept(self) -> str | None:
        return next(iter(self.weights)) if len(self.weights) == 1 else None


def probes_of(baselines: Baselines) -> dict[str, Probe]:
    return {
        BEST_CONCEPT: Probe({baselines.best_concept: baselines.best_sign}),
        LASSO: Probe(baselines.lasso, baselines.intercept),
        MATERIAL_ALONE: Probe({MATERIAL: -1 if baselines.spearman[MATERIAL] < 0 else 1}),
    }


def fit_units(bench: Bench, units: Sequence[Unit]) -> Iterator[tuple[Unit, Baselines]]:
    """On `train`. Units that are dead or have too few samples get none."""
    for group in by_population(units).values():
        live = [unit for unit in group if bench.is_determined(unit, "train")]
        if live:
            train = bench.pool(live[0], "train").head(FITTING_SAMPLES)
            fitted = fit_baselines(train.samples, train.activations(live), train.game_ids)
            yield from zip(live, fitted, strict=True)
