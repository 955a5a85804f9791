"""A language model as an explainer."""

import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial

from chessinterp.evaluation.bench import Bench
from chessinterp.explainers.llm.blind import adapted
from chessinterp.explainers.llm.caller import Caller
from chessinterp.explainers.llm.calls import ANSWERED
from chessinterp.explainers.llm.evidence import gather_evidence
from chessinterp.explainers.llm.options import LlmOptions
from chessinterp.explainers.llm.prompt import Prompt
from chessinterp.explainers.llm.reply import parse_reply
from chessinterp.explainers.llm.variants import Variant
from chessinterp.explainers.llm.writing import write_prompt
from chessinterp.explainers.rounds import Explainer, ProposalError, Round
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.units import Unit

# Starts the error of a round that the server, not the model, failed. Such a unit may be retried.
NO_ANSWER = "no answer: "


class Prompter:
    """Writes one explainer's prompts. It calls nothing, so a dry run needs only this."""

    def __init__(
        self, bench: Bench, variant: Variant, options: LlmOptions, known: Mapping[str, Hypothesis]
    ) -> None:
        self.bench, self.variant, self.options = bench, variant, options
        self.known = dict(known)  # this explainer's current hypotheses, by unit
        # Room for every unit in progress, whose revisions show the same evidence.
        recent = lru_cache(maxsize=2 * options.concurrent_calls)
        self._evidence = recent(partial(gather_evidence, bench, boards=options.prompt_boards))
        self._formula = recent(self._fit_formula)
        self._search = _formula_search(bench) if variant.formula else None
        self._lock = threading.Lock()

    def prompt(self, unit: Unit, earlier: Sequence[Round] = ()) -> Prompt:
        with self._lock:  # one at a time, which bounds memory however many calls are in flight
            evidence, formula = self._evidence(unit), self._formula(unit)
        images = not self.options.text_only
        return write_prompt(self.variant, evidence, earlier, self.known, formula, images)

    def _fit_formula(self, unit: Unit) -> Hypothesis | None:
        # Its first round only: a later one has seen `selection`, which round 0 may not.
        return self._search.propose(unit, ()) if self._search else None


class LlmExplainer:
    def __init__(self, prompter: Prompter, caller: Caller) -> None:
        self._prompter, self._caller = prompter, caller

    def propose(self, unit: Unit, earlier: Sequence[Round]) -> Hypothesis | None:
        if earlier and (earlier[-1].error or "").startswith(NO_ANSWER):
            return None  # the caller has used its retries, and a longer prompt would not help
        answer = self._caller.answer(unit.name, len(earlier), self._prompter.prompt(unit, earlier))
        if answer.outcome not in ANSWERED:
            raise ProposalError(f"{NO_ANSWER}{answer.error}")
        if answer.outcome != "ok":
            raise ProposalError(answer.error)
        try:
            reply = parse_reply(answer.reply or "")
        except ValueError as error:  # a stored reply that an earlier version accepted
            raise ProposalError(f"the reply was malformed: {error}") from None
        code = adapted(reply.code) if self._prompter.variant.blind else reply.code
        return Hypothesis(reply.description, code)


def _formula_search(bench: Bench) -> Explainer:
    from chessinterp.explainers.formula.explainer import FormulaExplainer  # compiles code

    return FormulaExplainer(bench)
