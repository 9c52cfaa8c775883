"""FlashAttention-3's attention on a cache of keys and values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .append import Rotary, Tokens, append, rotate
from .attention import Sequences
from .cache_checks import check_caches, check_new_tokens, check_room, check_rotary, check_rows
from .checks import check_flags, check_integers, count_sequences, read_integer
from .flash import attend_like_flash, read_settings, write_options

_TILE_ROWS = 128
"""Up to so many rows for each KV head are one work item, too few without a split."""

_SPLIT_SIZES = ((66, 512), (1056, 10240))
"""At most so many work items with room for so many keys get several parts from `key-splits=0`.
Others get one, which would still be merged."""


class _Batch(NamedTuple):
    size: int
    queries: int | None
    """The most that a sequence has, if that is known."""
    capacity: int
    """A sequence's room for keys."""
    is_paged: bool


def _choose_options(
    q: Tensor, k_cache: Tensor, batch: _Batch, num_splits: int, pack_gqa: bool | None
) -> str:
    if pack_gqa is None:
        pack_gqa = batch.queries is None or batch.queries < _TILE_ROWS
    heads, head_size = q.shape[-2:]
    sharing = max(heads // max(k_cache.shape[2], 1), 1) if pack_gqa else 1
    if batch.queries is None or batch.queries * sharing > _TILE_ROWS:
        return write_options(num_splits or 1, pack_gqa)

    items = batch.size * heads // sharing
    splits = any(items <= most and batch.capacity >= least for most, least in _SPLIT_SIZES)
    options = write_options(num_splits if splits else num_splits or 1, pack_gqa)
    if batch.queries * sharing > _TILE_ROWS // 2:
        return options
    # The memory is fastest with about 64 KB on their way to each multiprocessor. Scattered pages
    # take longer to come, and so need more.
    has_short_tiles = head_size > 64 and not batch.is_paged
    return f"{options} block-m=64" + (" block-n=64" if has_short_tiles else "")


def _estimate_longest(q: Tensor, batch: int, max_seqlen_q: Any) -> int | None:
    """Returns the most queries that a sequence has, as a hint that never changes the result."""
    length: int = q.shape[-3]
    if q.dim() == 4:
        return length
    if isinstance(max_seqlen_q, Tensor):
        # Reading it would synchronize. This is exact in decode, and a bound if none is empty.
        return max(length - batch + 1, 1)
    return None if max_seqlen_q is None else read_integer("max_seqlen_q", max_seqlen_q)


def _choose_rows(table: Tensor, rows: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Returns those rows of a page table, and lengths that are -1 where there is no such row."""
    inside = rows.clamp(0, table.shape[0] - 1)
    return table[inside], torch.where(inside == rows, lengths, -1)


def flash_attn_with_kvcache(
    q: Tensor,
    k_cache: Tensor,
    v_cache: Tensor,
    k: Tensor | None = None,
    v: Tensor | None = None,
    qv: Tensor | None = None,
    rotary_cos: Tensor | None = None,
    rotary_sin: Tensor | None = None,
    cache_seqlens: int | Tensor | None = None,
    cache_batch_idx: Tensor | None = None,
    cache_leftpad: Tensor | None = None,
    page_table: Tensor | None = None,
    cu_seqlens_q: Tensor | None = None,
    cu_seqlens_k_new: Tensor | None = None,
    max_seqlen_q: int | None = None,
    rotary_seqlens: Tensor | None = None,
    q_descale: Tensor | None = None,
    k_descale: Tensor | None = None,
    v_descale: Tensor | None = None,
    softmax_scale: float | None = None,
    causal: bool = False,
    window_size: Sequence[int] = (-1, -1),
    attention_chunk: int = 0,
    softcap: float = 0.0,
    rotary_interleaved: bool = True,
    scheduler_metadata: Any = None,
    num_splits: int = 0,
    pack_gqa: bool | None = None,
    sm_margin: int = 0,
    return_softmax_lse: bool = False,
    *,
    batch_invariant: bool = False,
) -> Any:
    """`flash_attn_func` on caches of [batch or pages, length or page size, heads, head size].

    Sequence b has the keys from `cache_leftpad[b]` up to `cache_seqlens[b]`, in the pages
    `page_table[b]` or else in row `cache_batch_idx[b]` or b. Any `k` and `v` are first written
    after those, and then count too. `rotary_cos` and `rotary_sin` turn `q` and `k` by their
    positions. With `cu_seqlens_q` or `cu_seqlens_k_new`, `q` or the new keys are packed.

    `num_splits` of 0 and `pack_gqa` of None choose by the sizes. With `batch_invariant`, a row's
    bits depend on nothing else in the batch. `scheduler_metadata` is not needed.

    A sequence whose lengths or indices do not fit the cache or the rotary table gets NaN.
    """
    check_flags(
        rotary_interleaved=rotary_interleaved,
        return_softmax_lse=return_softmax_lse,
        batch_invariant=batch_invariant,
    )
    settings = read_settings(
        (qv, q_descale, k_descale, v_descale),
        *(softmax_scale, causal, window_size, attention_chunk, softcap),
        *(num_splits, pack_gqa, sm_margin),
    )
    check_caches(q, k_cache, v_cache)
    batch = count_sequences("q", q, "cu_seqlens_q", cu_seqlens_q)
    check_rows(k_cache, batch, cache_batch_idx, page_table)
    check_integers("cache_leftpad", cache_leftpad, q.device, batch)
    check_integers("rotary_seqlens", rotary_seqlens, q.device, batch)
    longest = _estimate_longest(q, batch, max_seqlen_q)
    if (k is None) != (v is None) or (rotary_cos is None) != (rotary_sin is None):
        raise ValueError("k and v go together, and so do rotary_cos and rotary_sin")
    if (k is not None and cache_seqlens is None) or (rotary_cos is not None and k is None):
        raise ValueError("new k and v need cache_seqlens, and rotary_cos needs new k and v")

    capacity = k_cache.shape[1] * (1 if page_table is None else page_table.shape[1])
    if isinstance(cache_seqlens, Tensor):
        check_integers("cache_seqlens", cache_seqlens, q.device, batch)
        length = None
    else:
        length = capacity if cache_seqlens is None else read_integer("cache_seqlens", cache_seqlens)
    if k is not None:
        check_new_tokens(k_cache, v_cache, k, v, cu_seqlens_k_new, batch)
    check_room(length, k, capacity)
    rotary = None
    if rotary_cos is not None:
        is_local = bool(causal) or max(settings.window) >= 0 or settings.chunk > 0
        rotary = Rotary(rotary_cos, rotary_sin, rotary_interleaved, moves_queries=is_local)
        check_rotary(rotary, q, k, length if rotary_seqlens is None else None)

    lengths = cache_seqlens
    if length is not None:
        lengths = torch.full((batch,), length, dtype=torch.int32, device=q.device)
    pages = page_table
    if cache_batch_idx is None and pages is None:
        k_cache, v_cache = k_cache[:batch], v_cache[:batch]
    elif cache_batch_idx is not None and pages is None:
        pages = cache_batch_idx[:, None]
    elif cache_batch_idx is not None:
        pages, lengths = _choose_rows(pages, cache_batch_idx, lengths)

    if k is not None and v is not None and batch > 0:
        new = Tokens.of(k, cu_seqlens_k_new, batch)
        if rotary is not None:
            origins = lengths if rotary_seqlens is None else rotary_seqlens
            q, k, is_inside = rotate(rotary, q, cu_seqlens_q, k, new, origins)
            lengths = torch.where(is_inside, lengths, -1)
        lengths = append((k_cache, v_cache), (k, v), new, lengths, pages)

    if batch_invariant:
        options = write_options(settings.num_splits or 1, pack_gqa is None or pack_gqa)
    else:
        sizes = _Batch(batch, longest, capacity, page_table is not None)
        options = _choose_options(q, k_cache, sizes, settings.num_splits, pack_gqa)
    sequences = Sequences(cu_seqlens_q, None, None, lengths, cache_leftpad, pages)
    qkv = q, k_cache, v_cache
    return attend_like_flash(qkv, sequences, settings, options, return_softmax_lse)
