"""The formula search beside its baselines, on `selection` only. CPU time.

python benchmarks/formula_search.py WAREHOUSE [--units GLOB] [--every N] [--terms 1 2 4 8]

WAREHOUSE needs its probes (`chessinterp run --until selection` makes them). The baseline for the
search is each unit's best single concept. The control for the sentence check: each
sentence is also checked with its sides, its pieces or its directions exchanged.
"""

import argparse
import re
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from chessinterp.evaluation.baselines import BEST_CONCEPT
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.sentence_check import check_sentence
from chessinterp.explainers.formula.explainer import FormulaExplainer
from chessinterp.explainers.rounds import Round, best_round, run_rounds
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.phrases import SQUARES_NOTE
from chessinterp.nnue.units import Unit, select_units
from chessinterp.store.benches import open_bench, plan_bench, stored_probes
from chessinterp.store.warehouse import Warehouse

SWAPS = {
    "as written": {},
    "wrong direction": {"Rises": "Falls", "Falls": "Rises", "rises": "falls", "falls": "rises"},
    "wrong side": {"with our": "with their", "with their": "with our"},
    "wrong piece": {
        **{"pawns": "knights", "knights": "rooks", "rooks": "bishops", "bishops": "pawns"},
        **{"pawn on": "knight on", "rook on": "bishop on", "queen": "knights"},
    },
}


def swapped(sentence: str, words: dict[str, str]) -> str:
    """Conditions and the note on squares stay as they are."""
    kept = rf"\([^)]*\)|{re.escape(SQUARES_NOTE)}|pieces or pawns|piece or pawn"
    pattern = "|".join([kept, *(rf"\b{word}\b" for word in words)])
    return re.sub(pattern, lambda match: words.get(match[0], match[0]), sentence)


def search(judge: Judge, units: list[Unit], terms: int) -> tuple[dict[Unit, Round], float]:
    explainer, start = FormulaExplainer(judge.bench, terms), time.process_time()
    rounds = {unit: best_round(run_rounds(explainer, unit, judge)) for unit in units}
    found = {unit: best for unit, best in rounds.items() if best and best.score}
    return found, time.process_time() - start


def summary(name: str, scores: dict) -> str:
    solved = Counter(unit.kind for unit, score in scores.items() if score.status == "solved")
    r2 = np.mean([score.r2 for score in scores.values()])
    return f"{name:<13} solved {solved.total():>3} of {len(scores)} {dict(solved)}, r² {r2:.3f}"


def check_sentences(judge: Judge, found: dict[Unit, Round]) -> None:
    outcomes = {name: Counter() for name in SWAPS}
    seconds, named_r2 = 0.0, []
    for unit, best in found.items():
        named = Formula.from_json(best.hypothesis.formula).named_part()
        named_r2.append(judge.trial(unit, named.evaluate, "selection").r2)
        for name, words in SWAPS.items():
            sentence = swapped(best.hypothesis.description, words)
            if not words or sentence != best.hypothesis.description:
                start = time.process_time()
                hypothesis = replace(best.hypothesis, description=sentence)
                outcomes[name][check_sentence(hypothesis, unit, judge.bench).outcome] += 1
                seconds += 0 if words else time.process_time() - start
    print(f"r² of the terms that the sentences name: {np.mean(named_r2):.3f}")
    print(f"Sentence check, {1000 * seconds / len(found):.0f} ms a unit:")
    for name, counts in outcomes.items():
        print(f"  {name:<16} {dict(counts.most_common())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=Path)
    parser.add_argument("--units", default="*")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--terms", type=int, nargs="+", default=[8])
    arguments = parser.parse_args()
    warehouse = Warehouse.open(arguments.warehouse)
    judge = Judge(open_bench(plan_bench(warehouse, None)))
    units = select_units(judge.bench.net.units, arguments.units)[:: arguments.every]
    search(judge, units[:1], 1)  # compiles
    for terms in arguments.terms:
        found, seconds = search(judge, units, terms)
        scores = {unit: best.score for unit, best in found.items()}
        print(f"{summary(f'{terms} terms', scores)}, {seconds:.0f} s with the rounds' tests")
    probes = stored_probes(warehouse, BEST_CONCEPT)
    baseline = {unit: judge.score(unit, probes[unit.name].scorer, "selection") for unit in found}
    print(summary("best concept", baseline))
    check_sentences(judge, found)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
