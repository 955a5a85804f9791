"""What can be read off a scorer's source without running it."""

import ast
import threading
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from chessinterp.concepts.catalog import CONCEPTS
from chessinterp.hypotheses.record import ScorerError

MAX_NODES = 600
MAX_NUMBERS = 48
MAX_SOURCE_CHARACTERS = 50_000  # far beyond the size budget; it bounds the parser's work
_CONCEPTS_ARGUMENT = 2  # f(board, perspective, c)

# CPython 3.11's parser keeps its recursion depth per interpreter, not per thread.
_PARSER_LOCK = threading.Lock()


class CodeSize(NamedTuple):
    nodes: int
    numbers: int  # distinct ones


@lru_cache(maxsize=64)
def parse(code: str) -> ast.Module:
    """The syntax tree, which callers share and must not modify."""
    if len(code) > MAX_SOURCE_CHARACTERS:
        raise ScorerError(f"the source is longer than {MAX_SOURCE_CHARACTERS:,} characters")
    try:
        with _PARSER_LOCK:
            return ast.parse(code)
    except SyntaxError as error:
        raise ScorerError(f"line {error.lineno or 1}: SyntaxError: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise ScorerError("the source is nested too deeply") from None
    except ValueError as error:
        raise ScorerError(f"the source is not text: {error}") from None


def code_size(code: str) -> CodeSize:
    nodes = list(ast.walk(parse(code)))
    constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
    numbers = {value for value in constants if type(value) in (int, float, complex)}
    return CodeSize(len(nodes), len(numbers))


def within_budget(code: str) -> bool:
    """The size budget of code that is not a formula."""
    size = code_size(code)
    return size.nodes <= MAX_NODES and size.numbers <= MAX_NUMBERS


def concepts_read(code: str) -> tuple[str, ...]:
    """The concepts that `f` can read, in catalog order: all of them if it computes a key."""
    keys = concept_keys(code)
    return tuple(concept.name for concept in CONCEPTS if keys is None or concept.name in keys)


@lru_cache(maxsize=64)
def concept_keys(code: str) -> frozenset[str] | None:
    """The keys looked up in `c`, known to the catalog or not; None unless all are literal."""
    tree = parse(code)
    entry = entry_point(tree)
    parameters = _parameters(entry) if entry else []
    if entry is None or entry.decorator_list or len(parameters) <= _CONCEPTS_ARGUMENT:
        return None
    functions = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    keys: set[str] = set()
    # Each function that `c` is handed to, with the name that it has there.
    holders = [(entry, parameters[_CONCEPTS_ARGUMENT])]
    for function, name in holders:
        for use, parent, grandparent in _uses(function, name):
            if (key := _literal_key(use, parent, grandparent)) is not None:
                keys.add(key)
            elif (holder := _receiver(use, parent, functions)) is None:
                return None
            elif holder not in holders:
                holders.append(holder)
    return frozenset(keys)


def entry_point(tree: ast.Module) -> ast.FunctionDef | None:
    """The definition of `f` that counts: the last one at the top level."""
    found = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == "f"]
    return found[-1] if found else None


def _parameters(function: ast.FunctionDef) -> list[str]:
    return [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]


def _uses(function: ast.FunctionDef, name: str) -> Iterator[tuple[ast.Name, ast.AST, ast.AST]]:
    for grandparent in ast.walk(function):
        for parent in ast.iter_child_nodes(grandparent):
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.Name) and node.id == name:
                    yield node, parent, grandparent


def _literal_key(use: ast.Name, parent: ast.AST, grandparent: ast.AST) -> str | None:
    match parent, grandparent:
        case ast.Subscript(slice=ast.Constant(value=str(key))), _:
            return key
        case ast.Compare(left=ast.Constant(value=str(key)), ops=[ast.In() | ast.NotIn()]), _:
            return key
        case ast.Attribute(attr="get"), ast.Call(args=[ast.Constant(value=str(key)), *_]) as call:
            return key if call.func is parent else None
    return None


def _receiver(
    use: ast.Name, parent: ast.AST, functions: dict[str, ast.FunctionDef]
) -> tuple[ast.FunctionDef, str] | None:
    """The scorer's own function to which this use passes `c`, and its parameter for it."""
    if not (isinstance(parent, ast.Call) and isinstance(parent.func, ast.Name)):
        return None
    function = functions.get(parent.func.id)
    if function is None or any(isinstance(argument, ast.Starred) for argument in parent.args):
        return None
    for argument, parameter in zip(parent.args, _parameters(function), strict=False):
        if argument is use:
            return function, parameter
    return None
