"""Keeps writes in place right, for the real tensors that a traced function makes or captures.

The kernel reads a captured tensor after the function has returned, and a traced value is never
stored in memory. So these rules hold, for a tensor and for all that share its memory:

1. PyTorch may not write to memory that the region has read.
2. A traced value may be written only to a tensor that the function has made with memory of its own.
3. From then on that tensor stands for the value, and no other view of its memory may be used.
"""

from typing import Any

import torch
from torch import Tensor

from .captures import Captures
from .location import refuse
from .region import Value


def _break_at_overlap(context: Any) -> None:
    first, *others = [x.node.meta["example_value"] for x in context.get_local("tensors").as_proxy()]
    if _overlaps_first([first, *others]):
        context.graph_break("fa3 cannot trace a write to memory that two tensors share")


def _overlaps_first(tensors: list[Tensor]) -> bool:
    storage = tensors[0].untyped_storage()
    return any(x.layout == torch.strided and x.untyped_storage() is storage for x in tensors[1:])


def _overlaps(tensor: Tensor, others: list[Tensor]) -> bool:
    """Dynamo shows no storage to the code that it traces, so there an overlap breaks the graph."""
    if not others:
        return False
    tensors = [tensor, *others]
    if not torch.compiler.is_dynamo_compiling():
        return _overlaps_first(tensors)
    from torch._dynamo.comptime import comptime

    comptime(_break_at_overlap)
    return False


class Temporaries:
    def __init__(self, captures: Captures) -> None:
        self._captures = captures
        self._operands: dict[Tensor, list[Tensor]] = {}
        """For each tensor that PyTorch has computed for the function, what it was computed from."""
        self.values: dict[Tensor, Value] = {}
        """For each tensor that a traced value was written to, that value."""

    def add(self, result: Tensor, operands: list[Any]) -> None:
        if not any([result is x for x in operands]):
            self._operands[result] = [x for x in operands if isinstance(x, Tensor)]

    def check_write(self, target: Any) -> None:
        """Before PyTorch writes to `target`."""
        if not isinstance(target, Tensor):
            return
        if self._captures.holds(target) or _overlaps(target, self._captures.list_sources()):
            refuse("a write to a tensor that the function has read")

    def check_assignment(self, name: str, target: Tensor) -> None:
        """Before the op `name` writes a traced value to `target`."""
        if target not in self._operands:
            refuse(f"{name} in place on a captured tensor")
        if _overlaps(target, self._operands[target]):
            refuse(f"{name} in place on a captured tensor, or on a view of another tensor")

    def find(self, tensor: Tensor) -> Value | Tensor:
        """Returns what a tensor that is no stand-in means."""
        if tensor in self.values:
            return self.values[tensor]
        if _overlaps(tensor, list(self.values)):
            refuse("a view of a tensor that a traced value was written to; use that tensor itself")
        return tensor
