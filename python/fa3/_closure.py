"""Finds in a function's bytecode what it reads beside its arguments."""

import builtins
import dis
import functools
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from torch import Tensor

_READS_OF_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
# By the start of an op's name: these write outside the function, or run code that is not scanned.
_UNFOLLOWED = (
    *("STORE_ATTR", "STORE_DEREF", "STORE_GLOBAL", "STORE_SLICE", "STORE_SUBSCR", "DELETE_"),
    *("IMPORT_", "MAKE_FUNCTION", "MATCH_CLASS"),
)


class _Path(NamedTuple):
    """A variable and a chain of attributes, such as `self.config.window`."""

    name: str
    cell: int | None
    """The variable's place in the closure, unless it is global."""
    attributes: tuple[str, ...] = ()


@functools.lru_cache(maxsize=1024)
def _list_paths(code: CodeType) -> tuple[_Path, ...] | None:
    paths: list[_Path] = []
    is_in_path = False
    for op in dis.get_instructions(code):
        is_in_path &= not op.is_jump_target
        if op.opname.startswith(_UNFOLLOWED):
            return None
        if op.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            cell = code.co_freevars.index(op.argval) if op.argval in code.co_freevars else None
            paths.append(_Path(op.argval, cell))
            is_in_path = True
        elif op.opname in _READS_OF_ATTRIBUTES and is_in_path:
            paths[-1] = paths[-1]._replace(attributes=(*paths[-1].attributes, op.argval))
        elif op.opname in _READS_OF_ATTRIBUTES and not hasattr(Tensor, op.argval):
            return None
        elif op.opname != "EXTENDED_ARG":
            is_in_path = False
    return tuple(dict.fromkeys(paths))


def list_reads(function: FunctionType) -> list[Any] | None:
    """Returns the values that with its code decide what a function does, or None if more may."""
    paths = _list_paths(function.__code__)
    if paths is None:
        return None
    values: list[Any] = []
    if function.__defaults__ or function.__kwdefaults__:
        values += function.__defaults__, function.__kwdefaults__
    try:
        for name, cell, attributes in paths:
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
    return values
