"""What a run would cost, worked out without a call."""

from collections.abc import Sequence
from dataclasses import dataclass

from chessinterp.explainers.llm.explainer import Prompter
from chessinterp.explainers.llm.prompt import Prompt
from chessinterp.explainers.rounds import MAX_ROUNDS
from chessinterp.nnue.units import Unit

SHORT_REPLY_TOKENS = 300  # a sentence and a few lines of code, with no hidden reasoning
REVISION_TOKENS = 5000  # earlier attempts and nine counterexamples, as a prompt counts them


@dataclass(frozen=True)
class Usage:
    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float | None  # None without a price


@dataclass(frozen=True)
class Estimate:
    unit: Unit
    prompt: Prompt  # that unit's first
    units: int
    least: Usage  # every unit is solved at once, with a short reply
    most: Usage  # every unit takes every round, and every reply is as long as it may be


def estimate_run(units: Sequence[Unit], prompter: Prompter) -> Estimate | None:
    """From one real prompt for each kind of unit. None if no unit would get a call."""
    bench, options = prompter.bench, prompter.options
    live = [u for u in units if not bench.is_dead(u) and bench.is_determined(u, "train")]
    if not live:
        return None
    prompts: dict[str, Prompt] = {}
    for unit in live:
        if unit.kind not in prompts:
            prompts[unit.kind] = prompter.prompt(unit)
    first_round = sum(prompts[unit.kind].estimated_tokens for unit in live)
    price = options.prices.get(prompter.variant.model)

    def usage(rounds: int, reply_tokens: int) -> Usage:
        calls = rounds * len(live)
        sent = rounds * first_round + (calls - len(live)) * REVISION_TOKENS
        received = calls * min(reply_tokens, options.max_reply_tokens)
        return Usage(calls, sent, received, price.of(sent, received) if price else None)

    least, most = usage(1, SHORT_REPLY_TOKENS), usage(MAX_ROUNDS, options.max_reply_tokens)
    return Estimate(live[0], prompts[live[0].kind], len(live), least, most)
