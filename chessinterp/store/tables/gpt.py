"""ChessGPT: its data, its model, and what was found in it."""

from chessinterp.corpus.schema import GAMES, PUZZLES
from chessinterp.store.schema import Table

_ROLE = ("String", "train, validation (the selection split) or test (confirmation and audit).")
_LAYER = ("Int32", "0 is the embedding, and n the residual stream after block n.")
_UCI = ("String", "The moves from the standard start, in UCI notation, separated by spaces.")

GPT_DATASET = Table(
    "gpt_dataset",
    "gpt_dataset",
    "The games that pass ChessGPT's filters on rating and length.",
    {"game_id": GAMES["game_id"], "role": _ROLE, "plies": GAMES["plies"], "moves": _UCI},
)
GPT_PUZZLES = Table(
    "gpt_puzzles",
    "gpt_puzzles",
    "The puzzles whose games were found, each with the moves that led to it.",
    {
        "puzzle_id": PUZZLES["puzzle_id"],
        "game_id": PUZZLES["game_id"],
        "role": _ROLE,
        "themes": PUZZLES["themes"],
        "ply": ("Int32", "How many of `moves` come before the solver's first."),
        "moves": ("String", "The game up to the puzzle, then the solution, in UCI notation."),
    },
)
GPT_MODEL = Table(
    "gpt_model",
    "gpt_model",
    "The model that the other ChessGPT views are about: one row.",
    {
        "preset": ("String", "tiny, small or full if it was trained here; else shipped."),
        "layers": ("Int32", "The number of transformer blocks."),
        "width": ("Int32", "The width of the residual stream."),
        "parameters": ("Int64", "The number of parameters."),
        "games": ("Int64", "The number of training games."),
        "tokens": ("Int64", "The moves that it was trained on, counting repeats."),
        "seconds": ("Float64", "How long training took."),
        "device": ("String", "What trained it: CPU, or a GPU's name."),
    },
)
GPT_TRAINING = Table(
    "gpt_training",
    "gpt_model",
    "The loss during training, in nats per move, on up to 100 games of each role.",
    {
        "tokens": ("Int64", "The moves trained on so far."),
        "train_loss": ("Float64", "On training games."),
        "validation_loss": ("Float64", "On validation games."),
    },
)
GPT_EVALUATION = Table(
    "gpt_evaluation",
    "gpt_evaluation",
    "Next-move prediction on test games. Illegal moves are not masked.",
    {
        "predictor": ("String", "model, or frequency: the commonest reply to the last move."),
        "move_number": ("Int32", "Both sides' moves of this number; null for all moves."),
        "positions": ("Int64", "The number of predictions."),
        "accuracy": ("Float64", "How often the top move is the one that was played."),
        "top1_legal": ("Float64", "How often the top move is legal."),
        "legal_mass": ("Float64", "The mean probability given to legal moves."),
        "entropy": ("Float64", "The mean entropy of the prediction, in nats."),
        "loss": ("Float64", "The cross-entropy of the move played, in nats."),
    },
)
GPT_REPLIES = Table(
    "gpt_replies",
    "gpt_evaluation",
    "The model's ten likeliest replies to 1. e4.",
    {
        "move": ("String", "In SAN, or in UCI notation if it is illegal."),
        "legal": ("Boolean", "Whether it is legal."),
        "probability": ("Float64", "The model's probability."),
        "share_played": ("Float64", "Its share of the replies in the test games."),
    },
)
GPT_PUZZLES_SOLVED = Table(
    "gpt_puzzles_solved",
    "gpt_evaluation",
    "The share of test puzzles in which every move of the solution is found.",
    {
        "theme": ("String", "A Lichess theme, or all."),
        "puzzles": ("Int64", "The number of test puzzles with it."),
        "solved": ("Float64", "By the model's top move."),
        "solved_legal_only": ("Float64", "By the model's top legal move."),
        "frequency": ("Float64", "By the frequency baseline's top legal move."),
        "chance": ("Float64", "Expected of random legal moves."),
    },
)
GPT_PROBES = Table(
    "gpt_probes",
    "gpt_probes",
    "Linear probes of the residual stream at every layer, scored on test games beside controls.",
    {
        "probe": (
            "String",
            "board, board_by_square, board_by_move, piece_location, occupancy, piece_count, "
            "material, castling, en_passant, turn or tactic.",
        ),
        "target": ("String", "A piece, square, right, theme, first of five move numbers, or all."),
        "view": ("String", "white_black, or mine_theirs: the board as the mover sees it."),
        "measure": (
            "String",
            "accuracy, occupied_accuracy (on squares with a piece), whole_board (share wholly "
            "right), balanced_accuracy, f1, auc or r2.",
        ),
        "moves_ahead": ("Int32", "Tactics: how many moves before the puzzle the stream is read."),
        "solution_moves": ("Int32", "Tactics: only solutions this long (3: or more); null: all."),
        "layer": _LAYER,
        "chosen": ("Boolean", "Whether this layer did best on validation games."),
        "value": ("Float64", "The measure on test games."),
        "majority": ("Float64", "That of the commonest training answer, or of the mean."),
        "untrained": ("Float64", "That of the same probe on a model with random weights."),
        "untrained_best": ("Float64", "The same, at that model's own best validation layer."),
        "shuffled": ("Float64", "That of the same probe fitted to shuffled labels."),
        "validation": ("Float64", "The measure on validation games."),
        "samples": ("Int64", "The number of test positions or puzzles."),
    },
)
GPT_BOARDS = Table(
    "gpt_boards",
    "gpt_probes",
    "Test positions beside the board that the best layer's probe reads.",
    {
        "kind": ("String", "random, or worst: those with the most wrong squares."),
        "layer": _LAYER,
        "ply": ("Int32", "The number of half-moves played."),
        "moves": _UCI,
        "fen": ("String", "The true position."),
        "believed": ("String", "What is read on a1, b1, ... h8: a FEN letter, or . for empty."),
        "wrong_squares": ("Int32", "The number of squares on which the two differ."),
    },
)
GPT_INTERVENTIONS = Table(
    "gpt_interventions",
    "gpt_interventions",
    "Edits of the internal board and steering towards tactics, each beside its controls.",
    {
        "experiment": ("String", "board or tactic."),
        "target": ("String", "remove, add, move or all of them; or a theme."),
        "role": ("String", "validation, where the setting is chosen, or test."),
        "method": (
            "String",
            "probe, or a control: none, random (a direction of the same length) or "
            "random_shaped (the same, drawn with the stream's covariance).",
        ),
        "direction": ("String", "The probe's weights, or its pattern: covariance × weights."),
        "strength": ("Float64", "Board: log-odds for the new content. Tactic: deviations."),
        "last_layer": ("Int32", "Board: blocks 1 to this are edited. Tactic: only this layer."),
        "chosen": ("Boolean", "Whether this setting did best on validation games."),
        "cases": ("Int64", "The number of edits or puzzles."),
        "success": ("Float64", "Board: top move legal on the edited board. Tactic: solved."),
        "legal_mass": ("Float64", "Board: probability on the edited board's legal moves."),
        "new_move_mass": ("Float64", "Board: probability on moves that only the edit made legal."),
        "edit_read": ("Float64", "Board: how often the best layer's probe reads the edit."),
        "damaged_squares": ("Float64", "Board: other squares read right before and wrong after."),
        "gained": ("Int64", "Tactic: puzzles solved only with the edit."),
        "lost": ("Int64", "Tactic: puzzles solved only without it."),
        "top1_legal": ("Float64", "Tactic: how often the top move is legal."),
    },
)

TABLES = (
    *(GPT_DATASET, GPT_PUZZLES, GPT_MODEL, GPT_TRAINING, GPT_EVALUATION, GPT_REPLIES),
    *(GPT_PUZZLES_SOLVED, GPT_PROBES, GPT_BOARDS, GPT_INTERVENTIONS),
)
