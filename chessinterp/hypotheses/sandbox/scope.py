"""The names that a scorer can reach."""

import builtins
import importlib
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

from chessinterp.hypotheses.helpers import HELPERS
from chessinterp.hypotheses.sandbox.grid import token_grid

# What each importable module offers; None is every public name that is not itself a module.
# The names left out evaluate strings or read attributes by name.
MODULES: dict[str, str | None] = {
    "__future__": "annotations",
    "chess": None,
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "functools": "cache lru_cache partial reduce",
    "itertools": None,
    "math": None,
    "operator": "add and_ eq ge gt itemgetter le lt mul ne neg or_ sub truediv xor",
    "statistics": "fmean mean median pstdev pvariance stdev variance",
    "typing": "Any Callable Dict Iterable Iterator List Mapping Optional Sequence Set Tuple Union",
}
_PRELOADED = ("chess", "math")
_BUILTINS = (
    "__build_class__ abs all any bin bool bytes callable chr classmethod complex dict divmod "
    "enumerate filter float format frozenset hash hex int isinstance issubclass iter len list map "
    "max min next object ord pow property range repr reversed round set slice sorted "
    "staticmethod str sum tuple type zip"
)
# Frames, code objects, generators, coroutines and tracebacks lead back to the real built-ins.
_HIDDEN_PREFIXES = ("_", "f_", "co_", "gi_", "cr_", "ag_", "tb_")


def is_hidden(attribute: str) -> bool:
    return attribute.startswith(_HIDDEN_PREFIXES)


@cache
def scorer_globals() -> dict[str, Any]:
    """Built once in the worker; each child modifies only its own copy of the memory."""
    modules = {name: _offered(name, names) for name, names in MODULES.items()}

    def import_module(name: str, *_: object) -> SimpleNamespace:
        if name not in modules:
            raise ImportError(f"{name} cannot be imported here")
        return modules[name]

    allowed = {name: getattr(builtins, name) for name in _BUILTINS.split()}
    allowed |= {
        name: value
        for name, value in vars(builtins).items()
        if isinstance(value, type) and issubclass(value, Exception)
    }
    allowed |= {
        "__import__": import_module,
        "getattr": _visible_getattr,
        "hasattr": hasattr,
        "print": lambda *_, **__: None,
    }
    preloaded = {name: modules[name] for name in _PRELOADED}
    provided = {**HELPERS, "token_grid": token_grid, **preloaded}
    return {**provided, "__builtins__": allowed, "__name__": "scorer"}


def _offered(module_name: str, names: str | None) -> SimpleNamespace:
    module = importlib.import_module(module_name)
    offered = names.split() if names else [name for name in dir(module) if not is_hidden(name)]
    values = {name: getattr(module, name) for name in offered}
    return SimpleNamespace(
        **{name: value for name, value in values.items() if not isinstance(value, ModuleType)}
    )


def _visible_getattr(owner: object, name: str, *default: object) -> object:
    # A subclass of str could answer `startswith` as it pleases.
    if type(name) is not str or is_hidden(name):
        raise AttributeError(f"the attribute {name} is not allowed")
    return getattr(owner, name, *default)
