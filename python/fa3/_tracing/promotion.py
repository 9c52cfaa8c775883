"""PyTorch's rules for the types of results.

Every traced value counts as a tensor of rank 0, as under the `vmap` of eager FlexAttention.
"""

from typing import Any

import torch

from .location import refuse
from .region import LIMITS, Region, Value, is_known


def _rank(dtype: torch.dtype) -> int:
    """Orders the kinds of types: boolean, integer, float."""
    return 0 if dtype == torch.bool else 1 if dtype in LIMITS else 2


def _find_dtype(x: Any) -> torch.dtype:
    """Takes a Python number."""
    if isinstance(x, (float, torch.SymFloat)):
        return torch.get_default_dtype()
    return torch.bool if isinstance(x, bool) else torch.int64


def promote(operands: list[Any]) -> torch.dtype:
    """A Python number counts only if no value is of its kind or a higher one."""
    dtype = torch.bool
    for x in operands:
        if isinstance(x, Value) and x.dtype != dtype:
            dtype = x.dtype if dtype == torch.bool else torch.promote_types(dtype, x.dtype)
    for x in operands:
        if not isinstance(x, Value) and _rank(_find_dtype(x)) > _rank(dtype):
            dtype = _find_dtype(x)
    return dtype


def convert_checked(region: Region, x: Any, dtype: torch.dtype) -> Value:
    """Where a Python integer may become the result, PyTorch does not let it overflow."""
    if isinstance(x, int) and _rank(dtype) == 1:
        low, high = LIMITS[dtype]
        if is_known(x > high) or is_known(x < (low or -high)):
            refuse(f"the integer {x} as a {dtype}, which it overflows")
    return region.convert(x, dtype)


def unify(region: Region, *given: Any) -> list[Value]:
    """Gives one type to operands of which one will be the result."""
    operands = [region.lift(x) for x in given]
    dtype = promote(operands)
    return [convert_checked(region, x, dtype) for x in operands]


def assign(name: str, target: Value, result: Value) -> Value:
    """Returns what an in-place op leaves in `target`."""
    if _rank(result.dtype) > _rank(target.dtype):
        refuse(f"{name} in place, whose {result.dtype} PyTorch does not cast to {target.dtype}")
    return target.region.convert(result, target.dtype)
