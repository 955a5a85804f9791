"""ChessGPT: what was measured, and the page on which it is played."""

from chessinterp.atlas.gpt import interventions, prediction, probes
from chessinterp.atlas.registry import Page

_PREDICTION = ("gpt_training", "gpt_evaluation", "gpt_replies", "gpt_puzzles_solved")

PAGES = (
    Page("gpt", "ChessGPT", 70, prediction.content, ("gpt_model", "gpt_dataset"), _PREDICTION),
    Page("gpt_probes", "ChessGPT", None, probes.content, (), ("gpt_probes", "gpt_boards")),
    Page("gpt_interventions", "ChessGPT", None, interventions.content, (), ("gpt_interventions",)),
    Page("gpt_workbench", "ChessGPT", None),
)
