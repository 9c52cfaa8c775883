"""Attention on DTensors: each rank attends with its own sequences and heads."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .checks import PLAIN_TYPES

Dims = tuple[int | None, int]
"""Where a tensor has its batch, if that may be sharded, and its heads."""
_BATCH, _HEADS = 0, 1
_UNPATCHED = torch._C._nn.scaled_dot_product_attention


def is_context_parallel() -> bool:
    """`context_parallel` shows only in that it has wrapped PyTorch's own attention."""
    function = functional.scaled_dot_product_attention
    return function is not _UNPATCHED and str(function.__module__).startswith("torch.distributed.")


def is_distributed(x: Tensor) -> bool:
    if type(x) in PLAIN_TYPES or not torch.distributed.is_available():
        return False
    from torch.distributed.tensor import DTensor  # It is slow to import.

    return isinstance(x, DTensor)


def is_in_ring(x: Tensor, length_dim: int) -> bool:
    """Whether PyTorch's ring attention would take this DTensor, whose tokens may be permuted."""
    from torch.distributed.tensor import DTensor

    op = torch.ops.aten._scaled_dot_product_flash_attention.default
    is_enabled = op in DTensor._op_dispatcher._custom_op_handlers
    return is_enabled and any([placement.is_shard(length_dim) for placement in x.placements])


class Shards:
    """Shares out a call as its query is, along the batch and the heads, where those divide evenly.

    Along any other dimension of the mesh, the operands are gathered and the work is repeated.
    """

    def __init__(self, qkv: Sequence[Tensor], dims: Dims, length_dim: int) -> None:
        from torch.distributed.tensor import Shard

        q, k, _ = qkv
        self._mesh = q.device_mesh if is_distributed(q) else None
        if not all([is_distributed(x) and x.device_mesh == self._mesh for x in qkv]):
            raise TypeError("the query, key and value must be DTensors on one mesh, if any is one")
        if is_in_ring(q, length_dim):
            raise NotImplementedError("only scaled_dot_product_attention runs context parallel")
        self._axes: list[int | None] = []
        """For each dimension of the mesh, _BATCH, _HEADS or None."""
        self._parts, self._part = [1, 1], [0, 0]
        """Along each axis, how many parts there are, and which is this rank's."""
        for mesh_dim, placement in enumerate(q.placements):
            self._axes.append(None)
            for axis, dim in enumerate(dims):
                if dim is None or type(placement) is not Shard or placement.dim != dim:
                    continue
                ranks = q.device_mesh.size(mesh_dim)
                parts = self._parts[axis] * ranks
                if q.shape[dim] % parts == 0 and (k.shape[dim] % parts == 0 or k.shape[dim] == 1):
                    self._axes[-1], self._parts[axis] = axis, parts
                    rank = q.device_mesh.get_local_rank(mesh_dim)
                    self._part[axis] = self._part[axis] * ranks + rank

    def find_origin(self, local: Tensor) -> tuple[int, int]:
        """Returns the first batch and head of a local [batch, heads, ...] in the whole tensor."""
        return self._part[_BATCH] * local.shape[0], self._part[_HEADS] * local.shape[1]

    def _place(self, dims: Sequence[int | None], otherwise: Any) -> list[Any]:
        """A tensor that lacks a sharded axis is placed `otherwise` along it."""
        from torch.distributed.tensor import Replicate, Shard

        return [
            Replicate() if axis is None else otherwise if dims[axis] is None else Shard(dims[axis])
            for axis in self._axes
        ]

    def take(self, x: Tensor, dims: Dims) -> Tensor:
        """Returns this rank's part. All ranks read a single head, and each has part of its sum."""
        from torch.distributed.tensor import Partial, Replicate

        own = [None if dim is None or x.shape[dim] == 1 else dim for dim in dims]
        placed = x.redistribute(self._mesh, self._place(own, Replicate()))
        return placed.to_local(grad_placements=self._place(own, Partial()))

    def take_whole(self, x: Tensor) -> Tensor:
        """Returns all of `x`. A plain one is the same on all ranks, and so is its gradient."""
        from torch.distributed.tensor import DTensor, Partial, Replicate

        everywhere = [Replicate()] * len(self._axes)
        if not is_distributed(x):
            if not x.requires_grad:
                return x
            x = DTensor.from_local(x, self._mesh, everywhere)
        elif x.device_mesh != self._mesh:
            return self.take_whole(x.full_tensor())
        # Redistributing would write out what is broadcast, but its backward sums the ranks' parts.
        if x.requires_grad or list(x.placements) != everywhere:
            x = x.redistribute(self._mesh, everywhere)
        return x.to_local(grad_placements=self._place((None, None), Partial()))

    def take_table(self, x: Tensor) -> Tensor:
        """Returns this rank's part of a [batch, heads, ...], which may be plain."""
        if is_distributed(x) and not all([placement.is_replicate() for placement in x.placements]):
            return self.take(x, (0, 1))
        x = self.take_whole(x)
        for dim in (_BATCH, _HEADS):
            if x.shape[dim] != 1:
                size = x.shape[dim] // self._parts[dim]
                x = x.narrow(dim, self._part[dim] * size, size)
        return x

    def join(self, local: Tensor, dims: Dims) -> Tensor:
        from torch.distributed.tensor import DTensor

        return DTensor.from_local(local, self._mesh, self._place(dims, None))
