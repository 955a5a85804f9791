from chessinterp.evaluation.judge import Judge
from chessinterp.explainers.rounds import ProposalError, best_round, run_rounds
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.store.benches import published_hypotheses


class Scripted:
    def __init__(self, *proposals):
        self.proposals = proposals

    def propose(self, unit, earlier):
        proposal = self.proposals[len(earlier)]
        if isinstance(proposal, Exception):
            raise proposal
        if isinstance(proposal, str):
            return Hypothesis("A guess.", f"def f(board, perspective, c):\n    return {proposal}")
        return proposal


def rounds_of(bench, name, *proposals):
    return run_rounds(Scripted(*proposals), bench.net.unit(name), Judge(bench))


def test_failed_rounds_keep_their_reason_and_the_best_round_wins(stored_bench):
    script = ProposalError("refused"), "1 / 0", "c['material_difference']", "1", "never asked"
    rounds = rounds_of(stored_bench, "factor_a00", *script)
    assert len(rounds) == 4
    assert rounds[0].error == "refused"
    assert "ZeroDivisionError" in rounds[1].error
    assert best_round(rounds).number == 2
    assert best_round(rounds[:2]) is None


def test_rounds_end_once_the_unit_is_solved(stored_bench, finished_warehouse):
    good = published_hypotheses(finished_warehouse, "formula")["factor_a00"]
    rounds = rounds_of(stored_bench, "factor_a00", "1", good, "never asked")
    assert [each.score.status for each in rounds] == ["unsolved", "solved"]


def test_a_dead_unit_gets_no_hypothesis(stored_bench):
    assert rounds_of(stored_bench, min(stored_bench.dead), "1") == []
