"""FlashAttention-3's attention on a cache of keys and values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ._append import Tokens, append, rotate
from ._attention import Sequences, check
from ._flash import attend_like_flash, check_integers, check_settings, write_options
from ._replay import replaying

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


@replaying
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
    """
    unsupported = (qv, q_descale, k_descale, v_descale)
    check_settings(unsupported, softcap, attention_chunk, num_splits, sm_margin)
    check_integers(
        cache_seqlens=None if isinstance(cache_seqlens, int) else cache_seqlens,
        cache_batch_idx=cache_batch_idx,
        cache_leftpad=cache_leftpad,
        cu_seqlens_q=cu_seqlens_q,
        cu_seqlens_k_new=cu_seqlens_k_new,
        rotary_seqlens=rotary_seqlens,
    )
    check_integers(rank=2, page_table=page_table)
    if k_cache.dim() != 4 or v_cache.dim() != 4 or q.dim() != (4 if cu_seqlens_q is None else 3):
        raise ValueError("the caches must have 4 dimensions, and q 4 or, if it is packed, 3")
    check(q, k_cache, v_cache, (), shares_batch=False)
    if (k is None) != (v is None) or (rotary_cos is None) != (rotary_sin is None):
        raise ValueError("k and v go together, and so do rotary_cos and rotary_sin")
    if (k is not None and cache_seqlens is None) or (rotary_cos is not None and k is None):
        raise ValueError("new k and v need cache_seqlens, and rotary_cos needs new k and v")

    batch = q.shape[0] if cu_seqlens_q is None else cu_seqlens_q.shape[0] - 1
    pages = page_table
    if cache_batch_idx is not None:
        pages = cache_batch_idx[:, None] if pages is None else pages[cache_batch_idx]
    elif pages is None:
        k_cache, v_cache = k_cache[:batch], v_cache[:batch]
    lengths = cache_seqlens
    capacity = k_cache.shape[1] * (1 if pages is None else pages.shape[1])
    if not isinstance(lengths, Tensor):
        length = capacity if lengths is None else lengths
        lengths = torch.full((batch,), length, dtype=torch.int32, device=q.device)

    if k is not None and v is not None:
        new = Tokens.of(k, cu_seqlens_k_new, batch)
        if rotary_cos is not None and rotary_sin is not None:
            origins = lengths if rotary_seqlens is None else rotary_seqlens
            queries = Tokens.of(q, cu_seqlens_q, batch)
            is_local = causal or max(window_size) >= 0 or attention_chunk > 0
            angles = (rotary_cos, rotary_sin, rotary_interleaved)
            q = rotate(
                q, origins[queries.sequence] + (queries.position if is_local else 0), *angles
            )
            k = rotate(k, origins[new.sequence] + new.position, *angles)
        append((k_cache, v_cache), (k, v), new, lengths, pages)
        lengths = lengths + new.counts

    longest = q.shape[1] if cu_seqlens_q is None else max_seqlen_q
    if batch_invariant:
        options = write_options(num_splits or 1, pack_gqa is not False)
    else:
        sizes = _Batch(batch, longest, capacity, page_table is not None)
        options = _choose_options(q, k_cache, sizes, num_splits, pack_gqa)
    return attend_like_flash(
        (q, k_cache, v_cache),
        Sequences(cu_seqlens_q, None, None, lengths, cache_leftpad, pages),
        softmax_scale,
        (causal, window_size, attention_chunk),
        softcap,
        options,
        sm_margin,
        return_softmax_lse,
    )
