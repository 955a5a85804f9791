"""The first guard: which Python a scorer may be written in."""

import ast
from functools import lru_cache

from chessinterp.hypotheses.record import ScorerError
from chessinterp.hypotheses.sandbox.scope import MODULES, is_hidden
from chessinterp.hypotheses.source import entry_point, parse

# Listed, not excluded, so that syntax from a later Python is refused until it is looked at.
_ALLOWED_NODES = tuple(
    getattr(ast, name)
    for group in (
        "Module FunctionDef ClassDef Lambda arguments arg keyword Return Yield YieldFrom",
        "Assign AugAssign AnnAssign NamedExpr Delete Global Nonlocal Import ImportFrom alias",
        "If IfExp For While Break Continue Pass Expr Match match_case pattern",
        "Try ExceptHandler Raise Assert",
        "BoolOp BinOp UnaryOp Compare boolop operator unaryop cmpop expr_context",
        "Call Attribute Subscript Slice Starred Name Constant JoinedStr FormattedValue",
        "List Tuple Set Dict ListComp SetComp DictComp GeneratorExp comprehension",
    )
    for name in group.split()
)


@lru_cache(maxsize=64)
def check_syntax(code: str) -> None:
    tree = parse(code)
    for node in ast.walk(tree):
        if fault := _fault(node):
            raise ScorerError(f"line {getattr(node, 'lineno', 1)}: {fault}")
    if entry_point(tree) is None:
        raise ScorerError("the source does not define a function named f")


def _fault(node: ast.AST) -> str | None:
    if not isinstance(node, _ALLOWED_NODES):
        return f"{type(node).__name__} is not allowed"
    for module in _imported_modules(node):
        if module not in MODULES:
            return f"{module} cannot be imported here"
    for attribute in _attributes(node):
        if is_hidden(attribute):
            return f"the attribute {attribute} is not allowed"
    if isinstance(node, ast.Name) and node.id.startswith("__") and node.id != "__name__":
        return f"the name {node.id} is not allowed"
    return None


def _imported_modules(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return ["." * node.level + (node.module or "")]
    return []


def _attributes(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [node.attr]
    if isinstance(node, ast.ImportFrom):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.MatchClass):
        return node.kwd_attrs
    return []
