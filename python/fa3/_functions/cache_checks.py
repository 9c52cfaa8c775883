"""The mistakes in a call on a cache that the host can see. They are found before any write."""

from typing import cast

import torch
from torch import Tensor

from .._runtime.types import BYTE_FLOATS
from .append import NewTokens
from .checks import check_integers, count_sequences

_FLOATS = (torch.float16, torch.bfloat16, torch.float32, torch.float64)


def check_caches(
    q: Tensor,
    k_cache: Tensor,
    v_cache: Tensor,
    offsets: Tensor | None,
    cache_batch_idx: Tensor | None,
    page_table: Tensor | None,
) -> tuple[int, int, int]:
    """Checks that each sequence can have a row of the table, or else of the cache.

    Returns the number of sequences, the number of those rows, and the keys that a row holds.
    """
    if q.ndim not in (3, 4) or k_cache.ndim != 4 or v_cache.ndim != 4:
        raise ValueError(
            "k_cache and v_cache must have 4 dimensions, and q 4 or, if it is packed, 3, but they "
            f"are {list(k_cache.shape)}, {list(v_cache.shape)} and {list(q.shape)}"
        )
    batch = count_sequences("q", q, "cu_seqlens_q", offsets)
    name, (rows, capacity, _, _) = "k_cache", k_cache.shape
    check_integers("cache_batch_idx", cache_batch_idx, batch)
    if page_table is not None:
        check_integers("page_table", page_table, batch if cache_batch_idx is None else None, None)
        name, (rows, pages) = "page_table", page_table.shape
        capacity *= pages
    if rows < (batch if cache_batch_idx is None else min(batch, 1)):
        raise ValueError(f"{name} has {rows} rows, too few for {batch} sequences")
    return batch, rows, capacity


def check_new_tokens(
    k_cache: Tensor, v_cache: Tensor, k: Tensor, v: Tensor, offsets: Tensor | None, batch: int
) -> int:
    """Returns how many each sequence gains, or 0 if only the device knows."""
    check_integers("cu_seqlens_k_new", offsets, batch + 1)
    if count_sequences("k", k, "cu_seqlens_k_new", offsets) != batch:
        raise ValueError(f"k has a batch size of {k.shape[0]}, but q of {batch}")
    *tokens, _, _ = k.shape
    if v_cache.dtype != k_cache.dtype:
        raise TypeError(
            f"to take new tokens, the caches need one type, not {k_cache.dtype} and {v_cache.dtype}"
        )
    quantizes = k_cache.dtype in BYTE_FLOATS and k.dtype in _FLOATS[:3]
    dtype = k.dtype if quantizes else k_cache.dtype
    for name, new, cache in (("k", k, k_cache), ("v", v, v_cache)):
        _, _, heads, size = cache.shape
        shape = (*tokens, heads, size)
        if new.dtype is not dtype or new.shape != shape:
            raise ValueError(
                f"{name} must be {list(shape)} of {dtype} to fit {name}_cache, but is "
                f"{list(new.shape)} of {new.dtype}"
            )
        strides = cache.stride()
        if 0 in strides and any(strides[dim] == 0 and cache.shape[dim] > 1 for dim in range(4)):
            raise ValueError(f"{name}_cache is expanded, so it has no slots of its own for {name}")
    return tokens[1] if offsets is None else 0


def check_room(length: int | None, count: int, capacity: int) -> None:
    """`length` is `cache_seqlens`, if the host knows it, and `count` that of the new keys."""
    if (length or 0) + count > capacity:
        old = "cache_seqlens" if length is None else f"cache_seqlens={length}"
        raise ValueError(
            f"{old} and {count} new keys in k do not fit the cache, which has room for {capacity}"
        )


def check_rotary(new: NewTokens, q: Tensor, count: int, origin: int | None) -> None:
    """`origin` is the position of the first of the `count` new keys, if the host knows it."""
    cos, sin = cast(Tensor, new.cos), cast(Tensor, new.sin)
    if cos.dtype not in _FLOATS or sin.dtype not in _FLOATS:
        raise TypeError(
            f"rotary_cos and rotary_sin must hold floats, not {cos.dtype} and {sin.dtype}"
        )
    table, q_shape = cos.shape, q.shape
    if len(table) != 2 or table != sin.shape or 2 * table[1] > q_shape[-1]:
        raise ValueError(
            "rotary_cos and rotary_sin must be [positions, up to half the head size], but are "
            f"{list(table)} and {list(sin.shape)}"
        )
    queries = q_shape[1] if len(q_shape) == 4 and not new.same_position else 1
    needed = (origin or 0) + max(queries, count, 1)
    if table[0] < needed:
        raise ValueError(
            f"rotary_cos and rotary_sin have {table[0]} positions, but cache_seqlens and the "
            f"new tokens call for {needed}"
        )
