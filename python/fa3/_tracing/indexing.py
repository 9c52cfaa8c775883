"""Reads captured tensors at traced indices."""

from typing import Any

import torch
from torch import Tensor

from .arithmetic import add, compare, select
from .location import locate, refuse
from .region import Region, Value, is_known


class Slice:
    """A tensor of which only some dimensions are indexed so far."""

    def __init__(self, region: Region, tensor: Tensor, places: list[Value | None]) -> None:
        self.region, self.tensor = region, tensor
        self.places = places
        """For each dimension its index, or None if it has none yet."""
        self.dtype = tensor.dtype
        self.shape = [size for size, x in zip(tensor.shape, places, strict=True) if x is None]


def _report(tensor: Tensor, dim: int, index: str) -> IndexError:
    shape = list(tensor.shape)
    return IndexError(
        locate(f"dimension {dim} of a tensor of shape {shape} is too small for {index}")
    )


def _find_place(region: Region, tensor: Tensor, dim: int, size: int, index: Any) -> Value:
    """Counts a negative index from the end, and checks the range of those that the host knows."""
    index = region.lift(index)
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


def _is_whole(index: Any) -> bool:
    """Whether the index is `:`."""
    if not isinstance(index, slice):
        return False
    if index.start is not None or index.stop is not None or index.step is not None:
        refuse("a range beside a traced index; slice the tensor first")
    return True


def _trim(tensor: Tensor, places: list[Value]) -> Tensor:
    """Cuts a learned bias down to the part that is read, whose gradient is then stored as it is."""
    loops = [x.loop[0] for x in places if x.loop is not None]
    if not (tensor.requires_grad and "query" in loops and "key" in loops):
        return tensor
    for dim, place in enumerate(places):
        size = 0 if place.loop is None else place.loop[1]  # Is 0 too if only the device knows it.
        if is_known(size > 0) and is_known(size < tensor.shape[dim]):
            tensor = tensor.narrow(dim, 0, size)
    return tensor


def get_item(region: Region, source: Tensor | Slice | Value, index: Any) -> Value | Slice:
    """Builds `source[index]`."""
    indices = index if isinstance(index, tuple) else (index,)
    count = len([x for x in indices if x is not Ellipsis])
    if len(indices) > count + 1:
        refuse("more than one ellipsis in an index")
    if isinstance(source, Value):
        if count:
            refuse("an index into a number")
        return source
    tensor = source.tensor if isinstance(source, Slice) else source
    shape = tensor.shape
    places: list[Value | None] = [None] * len(shape)
    if isinstance(source, Slice):
        places = list(source.places)
    dims = [dim for dim, x in enumerate(places) if x is None]
    if count > len(dims):
        given = len(shape) - len(dims) + count
        refuse(f"{given} indices into a tensor of shape {list(shape)}")
    cursor = 0
    for x in indices:
        if x is Ellipsis:
            cursor += len(dims) - count
            continue
        if not _is_whole(x):
            places[dims[cursor]] = _find_place(region, tensor, dims[cursor], shape[dims[cursor]], x)
        cursor += 1
    found = [x for x in places if x is not None]
    if len(found) < len(shape):
        return Slice(region, tensor.detach() if region.is_under_no_grad() else tensor, places)
    return region.read(_trim(tensor, found), found)
