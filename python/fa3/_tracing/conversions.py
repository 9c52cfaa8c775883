"""PyTorch's functions that convert, copy or fill a tensor, for tensors of one number."""

from typing import Any

import torch
from torch import Tensor

from .location import refuse
from .promotion import convert_checked
from .region import Function, Region, Value


def _to(
    region: Region,
    input: Any,
    *targets: Any,
    dtype: torch.dtype | None = None,
    other: Any = None,
    device: Any = None,
    non_blocking: bool = False,
    copy: bool = False,
    memory_format: Any = None,
) -> Value:
    """Only the type matters, as one number has no layout and every device is the kernel's."""
    for target in (*targets, other):
        if isinstance(target, (Value, Tensor)):
            dtype = target.dtype
        elif isinstance(target, torch.dtype):
            dtype = target
        elif target is not None and not isinstance(target, (str, int, torch.device)):
            refuse(f"a conversion to a {type(target).__name__}")
    x = region.lift(input)
    return region.convert(x, x.dtype if dtype is None else dtype)


def _detach(region: Region, input: Any, **options: Any) -> Value:
    return region.detach(_to(region, input, **options))


def _type(region: Region, input: Value, dtype: Any, non_blocking: bool = False) -> Value:
    """Also takes the legacy spellings, `torch.FloatTensor` and its name."""
    if isinstance(dtype, str):
        dtype = getattr(torch, dtype.rpartition(".")[2])
    return region.convert(input, dtype if isinstance(dtype, torch.dtype) else dtype.dtype)


def _convert_to(dtype: torch.dtype) -> Function:
    return lambda region, input, memory_format=None: region.convert(input, dtype)


def _full_like(
    region: Region,
    input: Any,
    fill_value: Any,
    *,
    dtype: torch.dtype | None = None,
    device: Any = None,
    memory_format: Any = None,
) -> Value:
    like = region.lift(input)
    return convert_checked(region, fill_value, like.dtype if dtype is None else dtype)


def _fill_with(number: int) -> Function:
    """Unlike a user's integer, this one cannot change, so it is no argument of the kernel."""

    def fill(region: Region, input: Value, size: Any = (), **options: Any) -> Value:
        return _new_full(region, input, size, bool(number), **options)

    return fill


def _new_full(region: Region, input: Value, size: Any, fill_value: Any, **options: Any) -> Value:
    if size not in ((), (1,), 1):
        refuse(f"a new tensor of size {size} as a number")
    return _full_like(region, input, fill_value, **options)


_CONVERSIONS = {
    "bool": torch.bool,
    "byte": torch.uint8,
    "char": torch.int8,
    "short": torch.int16,
    "int": torch.int32,
    "long": torch.int64,
    "half": torch.float16,
    "bfloat16": torch.bfloat16,
    "float": torch.float32,
    "double": torch.float64,
}
ALIASING: dict[str, Function] = {
    **{name: _convert_to(dtype) for name, dtype in _CONVERSIONS.items()},
    **dict.fromkeys(("to", "type_as", "as_tensor", "contiguous", "cpu", "cuda"), _to),
    **dict.fromkeys(("positive", "pos"), _to),
    "detach": _detach,
    "type": _type,
}
"""These return the tensor that they are given, if it has the right type."""

COPYING: dict[str, Function] = {
    "clone": _to,
    "copy": lambda region, input, other, non_blocking=False: region.convert(other, input.dtype),
    "fill": lambda region, input, value: _full_like(region, input, value),
    "full_like": _full_like,
    "new_full": _new_full,
    "new_ones": _fill_with(1),
    "new_zeros": _fill_with(0),
    "ones_like": _fill_with(1),
    "tensor": _detach,
    "zero": _fill_with(0),
    "zeros_like": _fill_with(0),
}
