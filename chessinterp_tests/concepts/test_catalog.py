import re
import subprocess
import sys

import pytest

from chessinterp.concepts.catalog import BY_NAME, CLASSICAL, CODED, CONCEPTS, concept_named
from chessinterp.concepts.manual import PAGE, with_current_tables
from chessinterp.errors import ChessinterpError
from chessinterp_tests.support import REPOSITORY

MANUAL = (REPOSITORY / PAGE).read_text(encoding="utf-8")


def test_concepts_are_distinct_in_name_meaning_and_phrase():
    assert (len(CODED), len(CLASSICAL)) == (292, 87)
    assert all(concept.name.isidentifier() for concept in CONCEPTS)
    for field in ("name", "meaning", "phrase"):
        assert len({getattr(concept, field) for concept in CONCEPTS}) == len(CONCEPTS)


def test_the_opponents_concept_swaps_the_sides_in_its_words():
    assert BY_NAME["own_queen_tropism"].phrase == "our queen's closeness to their king"
    assert BY_NAME["their_queen_tropism"].phrase == "their queen's closeness to our king"
    assert BY_NAME["their_loose_pieces"].meaning == "Their pieces that they do not guard"
    assert BY_NAME["passed_pawns_difference"].phrase == "our lead in passed pawns"


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ChessinterpError, match="did you mean 'own_passed_pawns'"):
        concept_named("own_passed_pawn")


def test_the_catalog_imports_no_array_library():
    code = "import sys, chessinterp.concepts.catalog; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_manual_is_current():
    assert with_current_tables(MANUAL) == MANUAL, "run python -m chessinterp.concepts.manual"
    assert all(f"`{concept.name}`" in MANUAL for concept in CONCEPTS)


def test_the_manuals_example_runs():
    [example] = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    assert "assert" in example
    exec(example, {})
