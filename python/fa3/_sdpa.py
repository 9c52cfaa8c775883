"""PyTorch's `scaled_dot_product_attention`."""

import math

import torch
from torch import Tensor

from ._attention import attend
from ._replay import replaying
from ._variant import Regions

_CAUSAL = "%past = arith.cmpi sle, %j, %i : index\n"
_FLOATS = {torch.float16: "f16", torch.bfloat16: "bf16", torch.float32: "f32"}


def _write_regions(mask: Tensor | None, is_causal: bool) -> Regions:
    causal = f"{_CAUSAL}attn.yield %past : i1" if is_causal else ""
    if mask is None:
        return Regions(mask=causal)
    row, column = "%zero" if mask.shape[2] == 1 else "%i", "%zero" if mask.shape[3] == 1 else "%j"
    read = f"""%zero = arith.constant 0 : index
%read = tensor.extract %t0[%b, %h, {row}, {column}] : !t0
"""
    if mask.dtype == torch.bool and is_causal:
        return Regions(
            mask=f"{read}{_CAUSAL}%both = arith.andi %past, %read : i1\nattn.yield %both : i1"
        )
    if mask.dtype == torch.bool:
        return Regions(mask=f"{read}attn.yield %read : i1")
    if mask.dtype not in _FLOATS:
        raise TypeError(f"attn_mask must be bool, float16, bfloat16 or float32, not {mask.dtype}")
    bias = "%read"
    if mask.dtype != torch.float32:
        read, bias = f"{read}%bias = arith.extf %read : {_FLOATS[mask.dtype]} to f32\n", "%bias"
    return Regions(f"{read}%sum = arith.addf %score, {bias} : f32\nattn.yield %sum : f32", causal)


def _spread(x: Tensor, batch: tuple[int, ...], heads: int) -> Tensor:
    """Broadcasts to [batch, heads, rows, columns]. Only merging several batches may copy."""
    shape = (heads, *x.shape[-2:])
    if len(batch) == 1 and x.shape == (*batch, *shape):
        return x
    return x.expand(*batch, *shape).reshape(math.prod(batch), *shape)


def _count_heads(x: Tensor) -> int:
    return int(x.shape[-3]) if x.dim() > 2 else 1


def has_heads_first(query: Tensor) -> bool:
    """Takes [batch, heads, length, head size]. The branch makes torch.compile decide."""
    return True if query.stride(1) >= query.stride(2) else False  # noqa: SIM210


def autocast(*tensors: Tensor) -> list[Tensor]:
    """Converts the tensors as an enabled autocast does for PyTorch's own attention."""
    device = "cuda" if tensors[0].is_cuda else "cpu"
    if not torch.is_autocast_enabled(device):
        return list(tensors)
    return [x.to(torch.get_autocast_dtype(device)) if x.dtype in _FLOATS else x for x in tensors]


@replaying
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """Attention on [..., heads, length, head size], in float16 or bfloat16.

    `attn_mask` is True where a query sees a key, or is added to the scores. `is_causal` aligns the
    first query with the first key. With `enable_gqa`, `key` and `value` may have fewer heads.
    """
    if dropout_p != 0:
        raise NotImplementedError("fa3 does not support dropout_p; leave it as 0")
    query, key, value = autocast(query, key, value)
    rank = max(query.dim(), key.dim(), value.dim())
    if min(query.dim(), key.dim(), value.dim()) < 2:
        raise ValueError("the query, key and value must have at least 2 dimensions")
    batch = query.shape[:-3]
    if key.shape[:-3] != batch or value.shape[:-3] != batch:
        batch = torch.broadcast_shapes(batch, key.shape[:-3], value.shape[:-3])
    kv_heads = _count_heads(value if _count_heads(key) == 1 else key)
    heads = kv_heads if _count_heads(query) == 1 else _count_heads(query)
    if not enable_gqa and kv_heads not in (1, heads):
        raise ValueError(
            f"the query has {heads} heads and the key {kv_heads}; pass enable_gqa=True"
        )
    q = _spread(query, batch, heads)
    k, v = _spread(key, batch, kv_heads), _spread(value, batch, kv_heads)

    if attn_mask is not None:
        attn_mask = _spread(torch.atleast_2d(attn_mask), batch, heads)
        rows, columns = attn_mask.shape[2:]
        if rows not in (1, q.shape[2]) or columns not in (1, k.shape[2]):
            raise ValueError(
                f"attn_mask ends in [{rows}, {columns}], which does not broadcast to "
                f"{q.shape[2]} queries and {k.shape[2]} keys"
            )
    (output,) = attend(
        *(q.transpose(1, 2), k.transpose(1, 2), v.transpose(1, 2)),
        _write_regions(attn_mask, is_causal),
        scale,
        tensors=() if attn_mask is None else (attn_mask,),
        heads_first=has_heads_first(q),
    )
    output = output.transpose(1, 2)
    return output if rank == 4 else output.reshape((*batch, *output.shape[1:])[-rank:])
