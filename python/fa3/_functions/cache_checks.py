"""The mistakes in a call on a cache that the host can see. They are found before any write."""

from typing import cast

import torch
from torch import Tensor

from .append import NewTokens
from .checks import check_integers, check_tensor, check_tensors, count_sequences

_FLOATS = (torch.float16, torch.bfloat16, torch.float32, torch.float64)


def check_caches(q: Tensor, k_cache: Tensor, v_cache: Tensor) -> None:
    check_tensors(q=q, k_cache=k_cache, v_cache=v_cache)
    if q.dim() not in (3, 4) or k_cache.dim() != 4 or v_cache.dim() != 4:
        raise ValueError(
            "k_cache and v_cache must have 4 dimensions, and q 4 or, if it is packed, 3, but they "
            f"are {list(k_cache.shape)}, {list(v_cache.shape)} and {list(q.shape)}"
        )


def check_rows(
    k_cache: Tensor, batch: int, cache_batch_idx: Tensor | None, page_table: Tensor | None
) -> None:
    """Checks that each sequence can have a row of the table, or else of the cache."""
    rows = batch if cache_batch_idx is None else None
    check_integers("cache_batch_idx", cache_batch_idx, k_cache.device, batch)
    check_integers("page_table", page_table, k_cache.device, rows, None)
    name, source = ("k_cache", k_cache) if page_table is None else ("page_table", page_table)
    if source.shape[0] < (min(batch, 1) if rows is None else rows):
        raise ValueError(f"{name} has {source.shape[0]} rows, too few for {batch} sequences")


def check_new_tokens(
    k_cache: Tensor, v_cache: Tensor, k: Tensor, v: Tensor, offsets: Tensor | None, batch: int
) -> None:
    check_integers("cu_seqlens_k_new", offsets, k_cache.device, batch + 1)
    for name, new, cache in (("k", k, k_cache), ("v", v, v_cache)):
        check_tensor(name, new, cache.device)
        if count_sequences(name, new, "cu_seqlens_k_new", offsets) != batch:
            raise ValueError(f"{name} has a batch size of {new.shape[0]}, but q of {batch}")
        *tokens, _, _ = k.shape
        _, _, heads, size = cache.shape
        shape = (*tokens, heads, size)
        if new.dtype != cache.dtype or new.shape != shape:
            raise ValueError(
                f"{name} must be {list(shape)} of {cache.dtype} to fit {name}_cache, but is "
                f"{list(new.shape)} of {new.dtype}"
            )
        strides = cache.stride()
        if 0 in strides and any(strides[dim] == 0 and cache.shape[dim] > 1 for dim in range(4)):
            raise ValueError(f"{name}_cache is expanded, so it has no slots of its own for {name}")


def check_room(length: int | None, k: Tensor | None, capacity: int) -> None:
    """`length` is `cache_seqlens`, if the host knows it."""
    new = 0 if k is None or k.dim() == 3 else k.shape[1]
    if (length or 0) + new > capacity:
        old = "cache_seqlens" if length is None else f"cache_seqlens={length}"
        raise ValueError(
            f"{old} and {new} new keys in k do not fit the cache, which has room for {capacity}"
        )


def check_rotary(new: NewTokens, q: Tensor, origin: int | None) -> None:
    """`origin` is the position of the first new key, if the host knows it."""
    k, cos, sin = new.k, cast(Tensor, new.cos), cast(Tensor, new.sin)
    check_tensor("rotary_cos", cos, q.device)
    check_tensor("rotary_sin", sin, q.device)
    if cos.dtype not in _FLOATS or sin.dtype not in _FLOATS:
        raise TypeError(
            f"rotary_cos and rotary_sin must hold floats, not {cos.dtype} and {sin.dtype}"
        )
    if cos.dim() != 2 or cos.shape != sin.shape or 2 * cos.shape[1] > q.shape[-1]:
        raise ValueError(
            "rotary_cos and rotary_sin must be [positions, up to half the head size], but are "
            f"{list(cos.shape)} and {list(sin.shape)}"
        )
    queries = q.shape[1] if q.dim() == 4 and not new.same_position else 1
    needed = (origin or 0) + max(queries, k.shape[1] if k.dim() == 4 else 0, 1)
    if cos.shape[0] < needed:
        raise ValueError(
            f"rotary_cos and rotary_sin have {cos.shape[0]} positions, but cache_seqlens and the "
            f"new tokens call for {needed}"
        )
