"""The error that users see."""


class ChessinterpError(Exception):
    """A problem that the user can mend. Its message is shown alone, without a traceback."""
