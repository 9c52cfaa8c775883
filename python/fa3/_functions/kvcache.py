"""FlashAttention-3's attention on a cache of keys and values."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._runtime.types import BYTE_FLOATS
from .append import NewTokens
from .attention import attend
from .cache_checks import check_caches, check_new_tokens, check_room, check_rotary
from .call import Sequences
from .checks import (
    are_ordinary,
    check_flags,
    check_integers,
    check_operands,
    check_tensors,
    get_wide_type,
    read_integer,
)
from .descales import add_descales, name_descales, read_descales
from .destinations import check_out
from .flash_mods import add_mods
from .flash_settings import read_settings
from .latent import check_latent
from .mods import Mod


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
    out: Tensor | None = None,
    sinks: Tensor | None = None,
    score_mod: Mod | None = None,
    mask_mod: Mod | None = None,
    indices: Tensor | None = None,
) -> Any:
    """`flash_attn_func` on caches of [batch or pages, length or page size, heads, head size].

    Sequence b has the keys from `cache_leftpad[b]` up to `cache_seqlens[b]`, in the pages
    `page_table[b]` or else in row `cache_batch_idx[b]` or b. Any `k` and `v` are first written
    after those, and then count too. `rotary_cos` and `rotary_sin` turn `q` and `k` by their
    positions. With `cu_seqlens_q` or `cu_seqlens_k_new`, `q` or the new keys are packed. A cache of
    8-bit floats takes 16-bit `k` and `v` too, which are divided by their descales and rounded.

    With `batch_invariant`, a row's bits depend on nothing else in the batch. `max_seqlen_q` and
    `scheduler_metadata` go unused. Positions in `score_mod` and `mask_mod` count from a sequence's
    first key, so one function serves prefill and decode.

    A sequence whose lengths or indices do not fit the cache or the rotary table gets NaN.
    """
    check_flags(
        rotary_interleaved=rotary_interleaved,
        return_softmax_lse=return_softmax_lse,
        batch_invariant=batch_invariant,
    )
    settings = softmax_scale, causal, attention_chunk, softcap, num_splits, pack_gqa, sm_margin
    request = read_settings(window_size, *settings, return_softmax_lse, batch_invariant)
    descales = name_descales(q_descale, k_descale, v_descale)
    lengths = cache_seqlens if isinstance(cache_seqlens, Tensor) else None
    is_ordinary = check_tensors(
        {"q": q, "k_cache": k_cache, "v_cache": v_cache},
        {
            "k": k,
            "v": v,
            "qv": qv,
            "indices": indices,
            "rotary_cos": rotary_cos,
            "rotary_sin": rotary_sin,
            "cache_seqlens": lengths,
            "cache_batch_idx": cache_batch_idx,
            "cache_leftpad": cache_leftpad,
            "page_table": page_table,
            "cu_seqlens_q": cu_seqlens_q,
            "cu_seqlens_k_new": cu_seqlens_k_new,
            "rotary_seqlens": rotary_seqlens,
            **descales,
        },
    )
    batch, rows, capacity = check_caches(
        q, k_cache, v_cache, cu_seqlens_q, cache_batch_idx, page_table
    )
    check_integers("cache_seqlens", lengths, batch)
    check_integers("cache_leftpad", cache_leftpad, batch)
    check_integers("rotary_seqlens", rotary_seqlens, batch)
    if max_seqlen_q is not None and not isinstance(max_seqlen_q, Tensor):
        read_integer("max_seqlen_q", max_seqlen_q)
    if (k is None) != (v is None) or (rotary_cos is None) != (rotary_sin is None):
        raise ValueError("k and v go together, and so do rotary_cos and rotary_sin")
    if (k is not None and cache_seqlens is None) or (rotary_cos is not None and k is None):
        raise ValueError("new k and v need cache_seqlens, and rotary_cos needs new k and v")

    # Unless they are causal or local, all of a sequence's queries are turned alike.
    same_position = not request.regions.mask
    tensors: list[Tensor] = []
    if score_mod is not None or mask_mod is not None or sinks is not None:
        mods = score_mod, mask_mod, sinks
        request, tensors = add_mods(request, (q, k_cache, v_cache), batch, *mods, is_dense=False)
        is_ordinary = is_ordinary and are_ordinary([q, *tensors])
    scales: list[Tensor | None] = [None] * 3
    if descales:
        scales = read_descales((q, k_cache, v_cache), descales, batch)
        request, tensors = add_descales(request, tensors, scales)
    check_out(out, q, k_cache, v_cache)
    check_latent((q, k_cache, v_cache), qv, indices, descales)

    length = None
    if lengths is None:
        length = capacity if cache_seqlens is None else read_integer("cache_seqlens", cache_seqlens)
    new, count = None, 0
    if k is not None:
        count = check_new_tokens(k_cache, v_cache, k, v, cu_seqlens_k_new, batch)
        flags = (False, False)
        if rotary_cos is not None:
            flags = bool(rotary_interleaved), same_position
        origins = None if rotary_cos is None else rotary_seqlens
        divisors = (None, None) if k.dtype == k_cache.dtype else (scales[1], scales[2])
        new = NewTokens(k, v, cu_seqlens_k_new, rotary_cos, rotary_sin, origins, *divisors, *flags)
    check_room(length, count, capacity)
    if new is not None and rotary_cos is not None:
        check_rotary(new, q, count, length if rotary_seqlens is None else None)
        if q.dtype in BYTE_FLOATS:  # Turned, it would not fit its type.
            q = q.to(get_wide_type(q, k_cache, v_cache))
            qv = None if qv is None else qv.to(q.dtype)

    if length is not None:
        lengths = torch.full((batch,), length, dtype=torch.int32, device=q.device)
    pages = page_table
    if cache_batch_idx is None and pages is None and rows != batch:
        check_operands(q, k_cache, v_cache, shares_batch=False)
        k_cache, v_cache = k_cache[:batch], v_cache[:batch]
    elif cache_batch_idx is not None and pages is None:
        pages = cache_batch_idx[:, None]
    elif cache_batch_idx is not None:
        pages, lengths = _choose_rows(pages, cache_batch_idx, lengths)

    sequences = Sequences(cu_seqlens_q, None, None, lengths, cache_leftpad, pages, indices, qv)
    results = attend(
        q,
        k_cache,
        v_cache,
        request,
        sequences,
        tensors=tensors,
        new=new,
        is_ordinary=is_ordinary,
        out=out,
    )
    return tuple(results) if request.has_lse else results[0]
