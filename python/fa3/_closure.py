"""Finds in a function's bytecode what it reads beside its arguments."""

import builtins
import dis
from types import CodeType, FunctionType
from typing import Any

from torch import Tensor

_MOST_SCANS = 1024
_READS_OF_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
# By the start of an op's name: these write outside the function, or run code that is not scanned.
_UNFOLLOWED = (
    *("STORE_ATTR", "STORE_DEREF", "STORE_GLOBAL", "STORE_SLICE", "STORE_SUBSCR", "DELETE_"),
    *("IMPORT_", "MAKE_FUNCTION", "MATCH_CLASS"),
)

_Path = tuple[str, int | None, tuple[str, ...]]
"""A variable, its place in the closure if any, and a chain of attributes: `self.config.window`."""


def _list_paths(code: CodeType) -> tuple[_Path, ...] | None:
    paths: list[_Path] = []
    is_in_path = False
    for op in dis.get_instructions(code):
        is_in_path &= not op.is_jump_target
        if op.opname.startswith(_UNFOLLOWED):
            return None
        if op.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            cell = code.co_freevars.index(op.argval) if op.argval in code.co_freevars else None
            paths.append((op.argval, cell, ()))
            is_in_path = True
        elif op.opname in _READS_OF_ATTRIBUTES and is_in_path:
            name, cell, attributes = paths.pop()
            paths.append((name, cell, (*attributes, op.argval)))
        elif op.opname in _READS_OF_ATTRIBUTES and not hasattr(Tensor, op.argval):
            return None
        elif op.opname != "EXTENDED_ARG":
            is_in_path = False
    return tuple(dict.fromkeys(paths))


class _Scan:
    """Stands for a code object, whose own hash is slow."""

    def __init__(self, code: CodeType) -> None:
        self.code, self.paths = code, _list_paths(code)


_scans: dict[int, _Scan] = {}
"""By the id of the code, which the scan keeps alive."""


def split(function: FunctionType) -> tuple[object, list[Any]] | None:
    """Returns a label of a function's code and the values it reads, or None if it may read more."""
    code = function.__code__
    if (scan := _scans.get(id(code))) is None:
        if len(_scans) >= _MOST_SCANS:
            _scans.clear()
        scan = _scans[id(code)] = _Scan(code)
    if scan.paths is None:
        return None
    values: list[Any] = []
    if function.__defaults__ or function.__kwdefaults__:
        values += function.__defaults__, function.__kwdefaults__
    try:
        for name, cell, attributes in scan.paths:
            if cell is not None:
                value = (function.__closure__ or ())[cell].cell_contents
            elif name in function.__globals__:
                value = function.__globals__[name]
            else:
                value = getattr(builtins, name)
            for attribute in attributes:
                value = getattr(value, attribute)
            values.append(value)
    except Exception:  # The call reports it, if it takes that branch.
        return None
    return scan, values
