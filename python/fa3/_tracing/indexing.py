"""Reads captured tensors at traced indices."""

from typing import Any

import torch
from torch import Tensor

from .arithmetic import add, compare, select
from .location import locate, refuse
from .region import Region, Value, is_known


class Slice:
    """A tensor of which only the first dimensions are indexed so far."""

    def __init__(self, tensor: Tensor, places: list[Value]) -> None:
        self.tensor, self.places = tensor, places


def _report(tensor: Tensor, dim: int, index: str) -> IndexError:
    shape = list(tensor.shape)
    return IndexError(
        locate(f"dimension {dim} of a tensor of shape {shape} is too small for {index}")
    )


def _find_place(region: Region, tensor: Tensor, dim: int, index: Any) -> Value:
    """Counts a negative index from the end, and checks the range of those that the host knows."""
    size, index = tensor.shape[dim], region.lift(index)
    is_value = isinstance(index, Value)
    if (
        index.is_float or index.dtype == torch.bool
        if is_value
        else isinstance(index, (bool, float))
    ):
        refuse("an index that is not an integer")
    if not is_value:
        if is_known(index >= size) or is_known(index < -size):
            raise _report(tensor, dim, f"the index {index}")
    elif index.loop is not None and is_known(index.loop[1] > size):
        raise _report(
            tensor, dim, f"the position of the {index.loop[0]}, up to {index.loop[1] - 1}"
        )
    place = region.convert(index, torch.int64)
    if place.low >= 0:
        return place
    return select(compare("lt", place, 0), add(place, region.convert(size, torch.int64)), place)


def get_item(region: Region, source: Tensor | Slice | Value, index: Any) -> Value | Slice:
    """Builds `source[index]`."""
    if isinstance(source, Value):
        refuse("an index into a number")
    tensor, places = (source.tensor, source.places) if isinstance(source, Slice) else (source, [])
    more = index if isinstance(index, tuple) else (index,)
    if len(places) + len(more) > tensor.dim():
        refuse(f"{len(places) + len(more)} indices into a tensor of shape {list(tensor.shape)}")
    for x in more:
        places = [*places, _find_place(region, tensor, len(places), x)]
    return Slice(tensor, places) if len(places) < tensor.dim() else region.read(tensor, places)
