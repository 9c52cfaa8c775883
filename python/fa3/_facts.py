"""Describes a call's arguments so fully that calls with equal facts make the same launches."""

import functools
import math
import sys
from collections.abc import Sequence
from types import FunctionType
from typing import Any

import torch
from torch import Tensor
from torch.nn import Parameter

from . import _closure

_MAX_DEPTH = 16
_ATOMS = frozenset((type(None), bool, int, str, torch.dtype, torch.device))
_FUNCTIONAL = vars(torch.nn.functional)
_PURE_BUILTINS = (abs, bool, enumerate, float, int, len, max, min, pow, range, round, sum, zip)
_BLOCK_MASK_FIELDS = (
    *("kv_num_blocks", "kv_indices", "full_kv_num_blocks", "full_kv_indices"),
    *("mask_mod", "BLOCK_SIZE", "seq_lengths"),
)


class OpaqueError(Exception):
    """Something may change between calls with no change in the facts."""


@functools.cache
def _identify_stateless_functions() -> frozenset[int]:
    """PyTorch's own count, since the tracer sees each call of them."""
    overridable = torch.overrides.get_overridable_functions()
    functions = [*_PURE_BUILTINS, *vars(math).values(), torch.finfo, torch.iinfo]
    return frozenset(map(id, [*functions, *overridable[torch], *overridable[torch.nn.functional]]))


def _take_apart(x: Any) -> tuple[Any, Sequence[Any]]:
    """Returns a label and parts that together stand for `x`."""
    kind = type(x)
    if kind is FunctionType and x.__globals__ is not _FUNCTIONAL:
        if (pieces := _closure.split(x)) is None:
            raise OpaqueError
        return pieces
    if kind in (tuple, list, torch.Size):
        return kind, x
    if kind is dict:
        return kind, list(x.items())
    if kind is functools.partial:
        return kind, (x.func, x.args, x.keywords)
    # Its module is slow to import, and whoever has a BlockMask has done that.
    if kind is getattr(sys.modules.get("torch.nn.attention.flex_attention"), "BlockMask", None):
        return kind, [getattr(x, name) for name in _BLOCK_MASK_FIELDS]
    if callable(x) and id(x) in _identify_stateless_functions():
        return x, ()
    raise OpaqueError


def describe(
    values: Sequence[Any], facts: list[Any], tensors: list[Tensor], depth: int = 0
) -> None:
    """Adds hashable `facts`, and the `tensors` that `values` are or hold, whose data is no fact."""
    for x in values:
        kind = type(x)
        if kind is Tensor or kind is Parameter:
            tensors.append(x)
            facts += x.shape, x.stride(), x.dtype, x.get_device(), x.requires_grad, x.is_neg()
        elif kind in _ATOMS:
            facts += kind, x  # True equals 1.
        elif isinstance(x, float):
            facts += kind, x.hex()  # The two zeros are equal, and NaN equals nothing.
        elif depth < _MAX_DEPTH:
            label, parts = _take_apart(x)
            facts += label, len(parts)
            if parts:
                describe(parts, facts, tensors, depth + 1)
        else:
            raise OpaqueError
