"""Attention with scores and masks that are Python functions, as in FlexAttention."""

from typing import Any

import torch
from torch import Tensor

from ._mods import Mod, attend_with_mods
from ._replay import replaying
from ._sdpa import autocast, has_heads_first


def _list_blocks(block_mask: Any, query: Tensor, key: Tensor) -> list[Tensor]:
    if tuple(block_mask.seq_lengths) != (query.shape[2], key.shape[2]):
        raise ValueError(
            f"block_mask is for the lengths {block_mask.seq_lengths}, but there are "
            f"{query.shape[2]} queries and {key.shape[2]} keys"
        )
    lists = [block_mask.kv_num_blocks, block_mask.kv_indices]
    if block_mask.full_kv_num_blocks is not None:
        lists += [block_mask.full_kv_num_blocks, block_mask.full_kv_indices]
    return [x.to(torch.int32).expand(*query.shape[:2], *x.shape[2:]) for x in lists]


@replaying
def flex_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    score_mod: Mod | None = None,
    block_mask: Any = None,
    scale: float | None = None,
    enable_gqa: bool = False,
    return_lse: bool = False,
    *,
    mask_mod: Mod | None = None,
) -> Any:
    """Attention on [batch, heads, length, head size], in float16 or bfloat16.

    `score_mod(score, batch, head, query, key)` gives the score that enters the softmax, and
    `mask_mod(batch, head, query, key)` whether a query sees a key. Both may read tensors that they
    capture. Where the mask is arithmetic on the positions, hidden tiles are skipped with no
    `block_mask`; for others, pass a FlexAttention `BlockMask` in place of `mask_mod`.
    """
    qkv = autocast(query, key, value)
    if any(x.dim() != 4 for x in qkv):
        raise ValueError("the query, key and value must have 4 dimensions")
    if not enable_gqa and query.shape[1] != key.shape[1]:
        raise ValueError(
            f"the query has {query.shape[1]} heads and the key {key.shape[1]}; pass enable_gqa=True"
        )
    if key.shape[0] == 1 and value.shape[0] == 1:
        qkv[1:] = [x.expand(query.shape[0], -1, -1, -1) for x in qkv[1:]]
    options: dict[str, Any] = {}
    if block_mask is not None:
        if mask_mod is not None:
            raise ValueError("a block_mask has a mask_mod of its own; pass only one of them")
        mask_mod = block_mask.mask_mod
        options = {
            "blocks": _list_blocks(block_mask, query, key),
            "block_shape": block_mask.BLOCK_SIZE,
        }
    heads_first = has_heads_first(query)
    output, *lse = attend_with_mods(
        qkv, scale, score_mod, mask_mod, has_lse=return_lse, heads_first=heads_first, **options
    )
    return (output.transpose(1, 2), *lse) if return_lse else output.transpose(1, 2)
