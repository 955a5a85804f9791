import pytest

from chessinterp.concepts.catalog import CONCEPTS
from chessinterp.hypotheses.source import code_size, concepts_read, within_budget

HEAD = "def f(board, perspective, c):\n    "


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (HEAD + "return 'own_material'", set()),
        (HEAD + "return c['own_material'] + c['unknown']", {"own_material"}),
        (HEAD + "c['own_material']", {"own_material"}),
        ("def f(b, p, values): return values.get('their_material', 0)", {"their_material"}),
        (HEAD + "return 'own_material' in c", {"own_material"}),
        (
            HEAD + "return g(1, c)\ndef g(n, d): return d['own_material'] + g(n, d)",
            {"own_material"},
        ),
        ("def g(): return [c for c in (1, 2)]\n" + HEAD + "return g()", set()),
    ],
)
def test_literal_keys_are_found(code, expected):
    assert set(concepts_read(code)) == expected


@pytest.mark.parametrize(
    "code",
    [
        HEAD + "return c['own_' + 'material']",
        HEAD + "return sum(c.values())",
        HEAD + "d = c\n    return d['own_material']",
        HEAD + "return c",
        HEAD + "return g('own_material', c.get)",
        HEAD + "return g(d=c)\ndef g(d): return d['own_material']",
        "def f(*arguments): return arguments[2]['own_material']",
    ],
)
def test_any_other_use_may_read_every_concept(code):
    assert len(concepts_read(code)) == len(CONCEPTS)


def test_size_counts_nodes_and_distinct_numbers():
    # Module, FunctionDef, arguments, 3 arg, Return, List, Load and 5 constants.
    assert code_size(HEAD + "return [1, 1.0, 2.5, True, 'x']") == (14, 2)


def test_the_budget_ends_at_600_nodes_and_48_numbers():
    assert within_budget(HEAD + f"return {[0] * 591}")
    assert not within_budget(HEAD + f"return {[0] * 592}")
    assert within_budget(HEAD + f"return {list(range(48))}")
    assert not within_budget(HEAD + f"return {list(range(49))}")
