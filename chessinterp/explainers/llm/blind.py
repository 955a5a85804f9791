"""The adapter that puts a blind model's `f(grid)` through the same tests as any scorer."""

# It follows the model's code, so that the line numbers in an error are the model's own.
_ADAPTER = """

score_grid = f


def f(board, perspective, c):
    return score_grid(token_grid(board, perspective))
"""


def adapted(code: str) -> str:
    return code + _ADAPTER


def without_adapter(code: str) -> str:
    return code.removesuffix(_ADAPTER)
