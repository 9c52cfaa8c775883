"""Runs an ordinary mask of Transformers as sequences and bounds, with no tracing.

The first layer of a forward pass makes a `Plan`, and every layer with the same mask calls it.

| In Transformers | In the plan |
|---|---|
| Packed documents | `query_offsets` and `key_offsets`, over the flattened batch |
| Padding | `key_starts` and `key_lengths` |
| Causal, a window, a chunk | Comparisons of positions, which the compiler makes the loop's bounds |
"""

from typing import NamedTuple

import torch
from torch import Tensor

from .attention import attend
from .call import WHOLE_SEQUENCES, Request, Sequences
from .flash_mods import add_sinks
from .flash_settings import write_soft_cap
from .model_bounds import Bounds
from .packing import Documents, Rows, list_offsets
from .padding import Padding
from .variant import Regions

_MAX_DISTANCE = 2**30
"""No sequence is longer, so a wider window or chunk means the same as this."""


class Plan(NamedTuple):
    """The arguments of `attend` that are the same in every layer."""

    sequences: Sequences
    regions: Regions
    tensors: list[Tensor]
    integers: list[int]

    def __call__(
        self,
        qkv: list[Tensor],
        scale: float | None,
        softcap: float | None,
        sinks: Tensor | None,
        dropout: float,
    ) -> Tensor:
        """Takes [batch, heads, length, head size], and returns [batch, length, heads, size]."""
        sequences, regions, tensors, integers = self
        query = qkv[0]
        score, floats = write_soft_cap(float(softcap or 0))
        regions = Regions(score, regions.mask)
        if sinks is not None:
            regions, tensors = add_sinks(regions, tensors, sinks.to(query.device))
        is_batched = sequences.query_offsets is None
        q, k, v = qkv if is_batched else [x.transpose(1, 2).flatten(0, 1) for x in qkv]
        request = Request(regions, scale, integers, floats, is_transposed=is_batched)
        (output,) = attend(q, k, v, request, sequences, tensors=tensors, dropout=dropout)
        if is_batched:
            return output.transpose(1, 2)
        return output.unflatten(0, (query.shape[0], query.shape[2]))


class _MaskWriter:
    """Writes a mask region that is a conjunction. Each method returns the name of an SSA value."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._lines: list[str] = []
        self._tensors: list[Tensor] = []
        self._integers: list[int] = []
        self._result = ""

    def define(self, op: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {op}")
        return name

    def compute(self, op: str, x: str, y: str) -> str:
        return self.define(f"arith.{op} {x}, {y} : index")

    def take(self, integer: int) -> str:
        """An integer is an argument, so that all lengths and windows share one kernel."""
        self._integers.append(min(integer, _MAX_DISTANCE))
        return f"%n{len(self._integers) - 1}"

    def read(self, tensor: Tensor, indices: str) -> str:
        """Takes a tensor of int64, which gives an index, or of booleans."""
        number = len(self._tensors)
        self._tensors.append(tensor if tensor.device == self._device else tensor.to(self._device))
        name = self.define(f"tensor.extract %t{number}[{indices}] : !t{number}")
        if tensor.dtype == torch.bool:
            return name
        return self.define(f"arith.index_cast {name} : i64 to index")

    def require(self, condition: str) -> None:
        if self._result:
            condition = self.define(f"arith.andi {self._result}, {condition} : i1")
        self._result = condition

    def finish(self, sequences: Sequences) -> Plan:
        lines = [*self._lines, f"attn.yield {self._result} : i1"] if self._result else []
        return Plan(sequences, Regions(mask="\n".join(lines)), self._tensors, self._integers)


def _require_window(mask: _MaskWriter, bounds: Bounds, query: str, key: str) -> None:
    if bounds.right is not None:
        last = mask.compute("addi", query, mask.take(bounds.right)) if bounds.right else query
        mask.require(mask.compute("cmpi sle,", key, last))
    if bounds.left is not None:
        first = mask.compute("subi", query, mask.take(bounds.left))
        mask.require(mask.compute("cmpi sge,", key, first))


def _plan_rows(
    bounds: Bounds, padding: Padding | None, rows: Rows, first_key: int, device: torch.device
) -> Plan:
    """Each row of the batch is one sequence."""
    mask, sequences = _MaskWriter(device), WHOLE_SEQUENCES
    has_bounds = bounds.left is not None or bounds.right is not None or bounds.chunk is not None
    # `key` and `query` count from the row's first key, while %j counts from `key_starts`.
    key = "%j"
    if padding is not None:
        sequences = Sequences(
            key_lengths=padding.ends.to(device), key_starts=padding.starts.to(device)
        )
        if has_bounds or padding.may_have_gaps:
            key = mask.compute("addi", "%j", mask.read(padding.starts, "%b"))
        if padding.may_have_gaps:
            # The compiler solves the first alternative, so only a row with a gap reads `is_token`.
            has_no_gap = mask.compute("cmpi sge,", mask.read(padding.counts, "%b"), "%keys")
            is_token = mask.read(padding.is_token, f"%b, {key}")
            mask.require(mask.define(f"arith.ori {has_no_gap}, {is_token} : i1"))
    if not has_bounds:
        return mask.finish(sequences)

    if isinstance(rows.shift, Tensor):
        shift = mask.read(rows.shift.long().reshape(1), mask.define("arith.constant 0 : index"))
    else:
        shift = mask.take(rows.shift)
    query = mask.compute("addi", "%i", shift)
    _require_window(mask, bounds, query, key)
    if bounds.chunk is not None:
        size = mask.take(bounds.chunk[0])
        origin = mask.compute("subi", mask.read(bounds.chunk[1].long(), "%b"), mask.take(first_key))
        number = mask.compute("floordivsi", mask.compute("subi", query, origin), size)
        start = mask.compute("addi", mask.compute("muli", number, size), origin)
        mask.require(mask.compute("cmpi sge,", key, start))
        mask.require(mask.compute("cmpi slt,", key, mask.compute("addi", start, size)))
    return mask.finish(sequences)


def make_plan(
    bounds: Bounds,
    padding: Padding | None,
    documents: Documents | None,
    rows: Rows,
    first_key: int,
    device: torch.device,
) -> Plan | None:
    """`first_key` is the position of key 0. Returns None if the documents need a traced mask."""
    if documents is None and bounds.documents is None:
        return _plan_rows(bounds, padding, rows, first_key, device)
    # Chunks count from the start of the row, which a packed sequence does not know.
    if bounds.chunk is not None or (padding is not None and padding.may_have_gaps):
        return None
    # The padding at each end of a row becomes a sequence of its own.
    labels = [x for x in (bounds.documents, rows.is_token) if x is not None]
    if (offsets := list_offsets(documents, labels, rows)) is None:
        return None
    mask = _MaskWriter(device)
    _require_window(mask, bounds, "%i", "%j")
    queries, keys = [x.to(device) for x in offsets]
    return mask.finish(Sequences(query_offsets=queries, key_offsets=keys))
