"""Tensors of the caller's that receive results, such as `out`."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .checks import are_ordinary, check_tensor, get_wide_type


def check_like(name: str, x: Tensor, dtype: torch.dtype, shape: Sequence[int]) -> None:
    if x.dtype != dtype or x.shape != tuple(shape):
        raise ValueError(
            f"{name} must be {dtype} of shape {list(shape)}, but is {x.dtype} of shape "
            f"{list(x.shape)}"
        )


def check_destination(
    name: str, x: Tensor, dtype: torch.dtype, shape: Sequence[int], device: torch.device
) -> None:
    check_tensor(name, x, device)
    check_like(name, x, dtype, shape)
    if x.numel() and any([x.stride(dim) == 0 and x.shape[dim] > 1 for dim in range(x.ndim)]):
        raise ValueError(f"{name} is expanded, so its elements have no memory of their own")


def check_out(out: Tensor | None, q: Tensor, k: Tensor, v: Tensor) -> None:
    if out is not None:
        shape = *q.shape[:-1], v.shape[-1]
        check_destination("out", out, get_wide_type(q, k, v), shape, q.device)


def can_write(destinations: Sequence[Tensor], read: Sequence[Tensor | None]) -> bool:
    """Whether a kernel may store to the `destinations` while it still reads the others."""
    if not destinations:
        return True
    if not are_ordinary(destinations):
        return False
    written = {x.untyped_storage().data_ptr() for x in destinations}
    return written.isdisjoint([x.untyped_storage().data_ptr() for x in read if x is not None])


def copy_into(destinations: Sequence[Tensor], results: list[Tensor]) -> list[Tensor]:
    """Returns the `results`, of which the first are now the `destinations`."""
    copies = [x.copy_(result) for x, result in zip(destinations, results, strict=False)]
    return copies + results[len(copies) :]
