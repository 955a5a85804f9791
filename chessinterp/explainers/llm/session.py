"""Many units at once, each after the units whose hypotheses it is shown."""

from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed

from chessinterp.evaluation.judge import Judge
from chessinterp.explainers.llm.caller import Caller
from chessinterp.explainers.llm.calls import StoppedError
from chessinterp.explainers.llm.explainer import LlmExplainer, Prompter
from chessinterp.explainers.llm.neighbours import inputs_of
from chessinterp.explainers.rounds import Round, best_round, run_rounds
from chessinterp.nnue.units import Unit


def explain_units(
    units: Sequence[Unit], prompter: Prompter, caller: Caller
) -> Generator[tuple[Unit, list[Round]]]:
    """Each unit with its rounds, as it finishes. A StoppedError comes after all that finished."""
    bench, explainer = prompter.bench, LlmExplainer(prompter, caller)
    futures: dict[Unit, Future[list[Round]]] = {}
    stops: list[StoppedError] = []

    def explain(unit: Unit) -> list[Round]:
        if stops:
            raise stops[0]
        if bench.is_dead(unit) or not bench.is_determined(unit, "train"):
            return []
        try:
            # Inputs come earlier in the net's order, so a thread has already taken them up.
            for each in inputs_of(bench, unit):
                if each.unit in futures:
                    futures[each.unit].result()
            rounds = run_rounds(explainer, unit, Judge(bench))
        except StoppedError as stop:
            stops.append(stop)
            raise
        prompter.known.pop(unit.name, None)
        if (best := best_round(rounds)) and best.hypothesis:
            prompter.known[unit.name] = best.hypothesis
        return rounds

    threads = ThreadPoolExecutor(prompter.options.concurrent_calls)
    try:
        for unit in sorted(units, key=bench.net.units.index):
            futures[unit] = threads.submit(explain, unit)
        unit_of = {future: unit for unit, future in futures.items()}
        for future in as_completed(unit_of):
            if not isinstance(future.exception(), StoppedError):
                yield unit_of[future], future.result()
    except BaseException:
        caller.stop(StoppedError("The run was interrupted."))
        raise
    finally:
        threads.shutdown(cancel_futures=True)  # waits for calls in flight, which are paid for
    if stops:
        raise stops[0]
