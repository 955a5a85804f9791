"""A person's scorer, read from a Python file."""

import ast
import re
import textwrap
from pathlib import Path

from chessinterp.corpus.text import LocalFile, decode, read_blocks
from chessinterp.hypotheses.record import Hypothesis, ScorerError
from chessinterp.hypotheses.sandbox.syntax import check_syntax
from chessinterp.hypotheses.source import MAX_SOURCE_CHARACTERS, entry_point, parse

NO_DESCRIPTION = "A scorer that came without a sentence."
_MAX_BYTES = 4 * MAX_SOURCE_CHARACTERS
# What comes along with code that is pasted from a chat or a web page.
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_NO_BREAK_SPACE, _END_OF_FILE_MARK = "\xa0", "\x1a"


def read_scorer(path: Path) -> Hypothesis:
    """Its sentence is the first paragraph of f's docstring, or else of the file's."""
    content = b""
    for block in read_blocks(LocalFile(str(path))):
        if len(content := content + block.text) > _MAX_BYTES:
            raise ScorerError(f"{path} is longer than {MAX_SOURCE_CHARACTERS:,} characters")
    text = re.sub(r"\r\n?", "\n", decode(content)).rstrip(_END_OF_FILE_MARK)
    code = textwrap.dedent(_FENCE.sub("", text).replace(_NO_BREAK_SPACE, " "))
    try:
        check_syntax(code)
    except ScorerError as error:
        raise ScorerError(f"{path}: {error}") from None
    tree = parse(code)
    docstring = ast.get_docstring(entry_point(tree) or tree) or ast.get_docstring(tree)
    return Hypothesis(" ".join((docstring or NO_DESCRIPTION).split("\n\n")[0].split()), code)
