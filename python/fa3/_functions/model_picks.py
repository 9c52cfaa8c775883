"""The keys that the indexer of a sparse model has picked, as a mask or as lists for the kernel."""

import torch
from torch import Tensor

from .model_arguments import refuse
from .mods import Mod
from .shards import is_distributed

_TILE_ROWS = 64


def read_picks(name: str, picks: Tensor, block_size: int, query: Tensor, key: Tensor) -> Mod:
    """Takes the blocks of keys that a sparse attention's indexer has picked for each query.

    They are [batch, groups of heads, queries, picks], and a negative entry picks nothing.
    """
    batch, heads, queries, _ = query.shape
    if picks.dim() != 4 or picks.shape[::2] != (batch, queries) or heads % picks.shape[1]:
        refuse(f"{name} of this shape for a query of shape {list(query.shape)}")
    blocks, group_size = -(-key.shape[2] // block_size), heads // picks.shape[1]
    is_picked = picks.new_zeros((*picks.shape[:3], blocks + 1), dtype=torch.bool)
    is_picked.scatter_(-1, torch.where(picks < 0, blocks, picks).long(), True)
    return lambda b, h, i, j: is_picked[
        b, h // group_size, i, j // block_size if block_size > 1 else j
    ]


def list_picks(picks: Tensor, block_size: int, query: Tensor, key: Tensor) -> Tensor | None:
    """Returns the same as each KV head's positions of keys, unless a mask is the better way."""
    (batch, heads, queries, _), (_, kv_heads, keys, _) = query.shape, key.shape
    if picks.shape[:-1] not in [(batch, x, queries) for x in (1, kv_heads)] or is_distributed(
        query
    ):
        return None
    # A tile has the heads of one query that picks, but of many under a mask.
    group = heads // max(kv_heads, 1)
    picked = queries * max(group, _TILE_ROWS) * picks.shape[-1] * block_size
    if picked >= max(queries * group, _TILE_ROWS) * keys:
        return None
    # The op would count a key as often as it is listed.
    ordered = picks.sort().values
    is_repeated = ordered[..., 1:] == ordered[..., :-1]
    blocks = torch.cat([ordered[..., :1], ordered[..., 1:].masked_fill(is_repeated, -1)], -1)
    positions = blocks[..., None] * block_size + torch.arange(block_size, device=picks.device)
    return positions.flatten(-2).expand(-1, kv_heads, -1, -1)
