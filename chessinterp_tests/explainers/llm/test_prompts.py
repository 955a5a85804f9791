"""What each variant is shown, and that it is true."""

import base64
import io
import re

import chess
import numpy as np
import polars as pl
import pytest
from PIL import Image

from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import boards_from_fens, to_fens
from chessinterp.concepts.catalog import CODED
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.pool import activation_on
from chessinterp.explainers.llm.blind import adapted
from chessinterp.explainers.llm.estimate import estimate_run
from chessinterp.explainers.llm.evidence import gather_evidence
from chessinterp.explainers.llm.explainer import Prompter
from chessinterp.explainers.llm.images import png_data_url
from chessinterp.explainers.llm.language import BlindLanguage, ChessLanguage, View
from chessinterp.explainers.llm.neighbours import inputs_of
from chessinterp.explainers.llm.options import LlmOptions, Price
from chessinterp.explainers.llm.variants import parse_variant
from chessinterp.hypotheses.sandbox import run_source

UNITS = ["factor_b07", "pair_07", "s5_fc0_03", "s5_skip", "s5_fc1_03"]
FEN = re.compile(r"(?:\w{1,8}/){7}\w{1,8} [wb] \S+ \S+ \d+ \d+")


def prompt_for(bench, name, unit, **options):
    prompter = Prompter(bench, parse_variant(name), LlmOptions(**options), {})
    prompt = prompter.prompt(bench.net.unit(unit))
    return prompt, "\n".join(message.content for message in prompt.messages)


def activation(bench, unit, fen, perspective):
    return activation_on(bench.kernel, unit, Samples(boards_from_fens([fen]), [perspective]))[0]


@pytest.mark.parametrize("unit", UNITS)
def test_a_first_prompt_shows_train_boards_in_four_forms(bench, positions, unit):
    prompt, text = prompt_for(bench, "m", unit)
    train = set(positions.filter(pl.col("split") == "train")["fen"])
    assert set(FEN.findall(text)) == set(prompt.boards) <= train
    assert len(prompt.boards) >= 12
    assert text.count("FEN: ") == text.count("ours: K") == len(prompt.images)
    assert all(str(chess.Board(fen)) in text for fen in prompt.boards)
    assert all(words in text for words in ("Edits: ", "to zero shifts", "Concept contrast"))
    assert text.count("Weight digest") == {"f": 1, "p": 2, "s": 0}[unit[0]]
    assert prompt_for(bench, "m", unit)[0].digest == prompt.digest


@pytest.mark.parametrize("name", UNITS)
def test_the_evidence_is_what_the_net_computes(bench, name):
    unit = bench.net.unit(name)
    evidence = gather_evidence(bench, unit, 12)
    everything = bench.pool(unit, "train").activation(unit)
    assert evidence.examples[0].activation >= np.percentile(everything, 99)
    assert evidence.examples[-1].activation <= np.percentile(everything, 1)
    for view, value, _, edits in evidence.examples:
        assert activation(bench, unit, *view) == value
        for fen, change in edits:
            assert activation(bench, unit, fen, view.perspective) == value + change
    for view, _, shift in evidence.important:
        boards = boards_from_fens([view.fen])
        whole, is_mover = bench.kernel.trace(boards), view.perspective == boards.white_to_move[0]
        kept = whole.values(evidence.zeroed) * (
            [not is_mover, is_mover] if unit.stack is None else 0
        )
        change = bench.kernel.trace(boards, {evidence.zeroed: kept}).positional - whole.positional
        assert shift == (change[0] if is_mover else -change[0])


def test_a_digested_weight_is_what_that_piece_adds(bench):
    unit = bench.net.unit("factor_b07")
    (digest,) = gather_evidence(bench, unit, 3).digests
    checked = 0
    for king, square, weights in digest.by_king:
        for piece, at, value in weights:
            board = chess.Board(None)
            board.set_piece_map({square: king, chess.B7: chess.Piece.from_symbol("k")})
            if piece.piece_type == chess.KING or board.piece_at(at):
                continue
            before = bench.kernel.trace(Boards.from_chess([board]))
            board.set_piece_at(at, piece)
            after = bench.kernel.trace(Boards.from_chess([board]))
            assert after.values(unit)[0, 0] - before.values(unit)[0, 0] == value
            checked += 1
    assert checked >= 5


def test_inputs_come_earlier_and_from_the_layer_before(bench):
    kinds = {"pair_07": "factor", "s5_skip": "pair", "s5_fc1_03": "fc0"}
    for unit, kind in zip(map(bench.net.unit, kinds), kinds.values(), strict=True):
        inputs = [each.unit for each in inputs_of(bench, unit)]
        assert {each.kind for each in inputs} == {kind}
        assert max(map(bench.net.units.index, inputs)) < bench.net.units.index(unit)


def test_each_variant_differs_only_as_it_says(bench):
    plain, text = prompt_for(bench, "m", "pair_07")
    assert prompt_for(bench, "m+run2", "pair_07")[0] == plain
    without_digest = re.sub(r"## Weight digest.*?\n\n", "", text, flags=re.DOTALL)
    assert prompt_for(bench, "m+no-digest", "pair_07")[1] == without_digest != text
    assert prompt_for(bench, "m", "pair_07", text_only=True)[1] == re.sub("<image.*\n", "", text)
    formula = prompt_for(bench, "m+formula", "pair_07")[1]
    assert re.sub(r"## A fitted formula.*def f.*```\n\n", "", formula, flags=re.DOTALL) == text
    assert formula != text


def test_the_compact_list_of_concepts_names_exactly_the_catalog(bench):
    text = prompt_for(bench, "m", "factor_b07")[1]
    named = set(re.search("As they stand: (.*)", text)[1].split())
    for forms, ideas in re.findall(r"^- (`own_X.*), for X in: (.*)", text, re.MULTILINE):
        named |= {f.replace("X", x) for f in re.findall("`(.*?)`", forms) for x in ideas.split()}
    assert named == {concept.name for concept in CODED}


def test_blind_code_gets_the_grid_that_was_shown(bench):
    samples = bench.pool(bench.net.unit("pair_07"), "train").head(60).samples
    code = "def f(grid):\n    return sum(i * ord(x) for i, x in enumerate(sum(grid, [])))"
    views = map(View, to_fens(samples.boards), samples.perspective.tolist())
    shown = [BlindLanguage().show(view).split() for view in views]
    expected = [sum(i * ord(token) for i, token in enumerate(tokens)) for tokens in shown]
    assert run_source(adapted(code), samples).tolist() == expected


@pytest.mark.parametrize(
    ("after", "as_chess", "as_tokens"),
    [
        ("1k6/8/8/8/8/8/8/4K3", "remove our rook on h2", "remove H on [6][7]"),
        ("1k6/r7/8/8/8/8/8/3QK3", "add their queen on e8", "add L on [0][4]"),
        (
            "1k6/n7/8/8/8/8/8/4K3",
            "change our rook on h2 into our knight",
            "change H on [6][7] into D",
        ),
        ("6k1/r7/8/8/8/8/8/4K3", "shift our king on g1 to b1", "shift M on [7][6] to [7][1]"),
    ],
)
def test_edits_are_told_in_the_nets_frame(after, as_chess, as_tokens):
    view = View("1k6/r7/8/8/8/8/8/4K3 w - - 0 1", chess.BLACK)
    assert ChessLanguage(images=False).edit(view, after) == as_chess
    assert BlindLanguage().edit(view, after) == as_tokens


def test_an_image_puts_the_perspective_below():
    def squares(placement, white_below):
        png = base64.b64decode(png_data_url(placement, white_below).partition(",")[2])
        return np.asarray(Image.open(io.BytesIO(png)).convert("L")).reshape(8, 40, 8, 40)

    for white_below, corner in ((True, [7, 1]), (False, [0, 6])):
        empty, knight = (squares("8/" * 7 + rank, white_below) for rank in ("8", "1N6"))
        assert np.argwhere((empty != knight).any(axis=(1, 3))).tolist() == [corner]
        assert empty[7, 20, 0, 20] < empty[7, 20, 1, 20]  # the near left square is dark


def test_an_estimate_counts_live_units_and_calls_nothing(bench, server):
    options = LlmOptions(prices={"m": Price(input=1, output=4)})
    prompter = Prompter(bench, parse_variant("m"), options, {})
    units = [bench.net.unit(name) for name in (min(bench.dead), "pair_07")]
    estimate = estimate_run(units, prompter)
    assert (estimate.units, estimate.least.calls, estimate.most.calls) == (1, 1, 4)
    assert estimate.least.dollars == pytest.approx((estimate.prompt.estimated_tokens + 1200) / 1e6)
    assert estimate_run(units[:1], prompter) is None
    assert not server.requests
