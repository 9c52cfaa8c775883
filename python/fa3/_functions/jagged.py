"""Nested tensors of the jagged layout, which are packed batches."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .attention import attend
from .call import Request, Sequences


def are_jagged(*tensors: Any) -> bool:
    return all([isinstance(x, Tensor) and x.layout == torch.jagged for x in tensors])


def attend_to_jagged(qkv: Sequence[Tensor], request: Request, dropout: float = 0.0) -> Tensor:
    """Takes [batch, length, heads, head size], or the transpose if the request says so."""
    length_dim = 2 if request.is_transposed else 1
    for name, x in zip(("query", "key", "value"), qkv, strict=True):
        if x.ndim != 4 or x._ragged_idx != length_dim:
            raise ValueError(
                f"the {name} must have 4 dimensions and be jagged along dimension {length_dim}, "
                f"but is {list(x.shape)}"
            )
    q, k, v = qkv
    if q.shape[0] != k.shape[0] or k.shape[length_dim] != v.shape[length_dim]:
        raise ValueError(
            "the batch sizes must agree, and the key and value must share their offsets, but the "
            f"query is {list(q.shape)}, the key {list(k.shape)} and the value {list(v.shape)}"
        )
    if k.lengths() is not None and k.offsets() is not v.offsets():
        raise ValueError("the key and value must share their offsets")
    queries, keys, values = [x.values().transpose(0, length_dim - 1) for x in qkv]
    sequences = Sequences(q.offsets(), q.lengths(), k.offsets(), k.lengths())
    packed = Request(*request[:7])
    (output,) = attend(queries, keys, values, packed, sequences, dropout=dropout)
    nested = torch.nested.nested_tensor_from_jagged(
        output, q.offsets(), q.lengths(), None, q._maybe_min_seqlen, q._maybe_max_seqlen
    )
    return nested.transpose(1, 2) if request.is_transposed else nested
