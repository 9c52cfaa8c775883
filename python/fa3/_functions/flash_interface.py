"""The rest of FlashAttention-3's `flash_attn_interface`, which other packages import from it."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from . import kvcache
from .checks import check_tensor, check_tensors, read_integer
from .destinations import check_destination, check_like
from .flash import flash_attn_backward, flash_attn_func, flash_attn_varlen_func
from .merge import merge_attention

__all__ = [
    "_flash_attn_backward",
    "_flash_attn_forward",
    "flash_attn_combine",
    "flash_attn_func",
    "flash_attn_qkvpacked_func",
    "flash_attn_varlen_func",
    "flash_attn_with_kvcache",
    "get_scheduler_metadata",
    "maybe_contiguous",
]


def maybe_contiguous(x: Tensor | None) -> Tensor | None:
    return x if x is None or x.stride(-1) == 1 else x.contiguous()


def _add_parts(output: Tensor, lse: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """FlashAttention-3 adds the partial results of split keys, which are empty if it made none."""
    return output, lse, lse.new_empty(0), lse.new_empty(0)


@functools.wraps(kvcache.flash_attn_with_kvcache)
def flash_attn_with_kvcache(*given: Any, **keywords: Any) -> Any:
    result = kvcache.flash_attn_with_kvcache(*given, **keywords)
    return _add_parts(*result) if isinstance(result, tuple) else result


def flash_attn_qkvpacked_func(
    qkv: Tensor,
    softmax_scale: float | None = None,
    causal: bool = False,
    q_descale: Tensor | None = None,
    k_descale: Tensor | None = None,
    v_descale: Tensor | None = None,
    window_size: Sequence[int] = (-1, -1),
    attention_chunk: int = 0,
    softcap: float = 0.0,
    deterministic: bool = False,
    num_heads_q: int | None = None,
    sm_margin: int = 0,
    return_attn_probs: bool = False,
) -> Any:
    """`flash_attn_func` on [batch, length, 3, heads, head size].

    Given `num_heads_q`, it takes [batch, length, all the heads of Q, K and V, head size].
    """
    check_tensor("qkv", qkv)
    if qkv.ndim == 5 and qkv.shape[2] == 3:
        q, k, v = qkv.unbind(2)
    elif qkv.ndim == 4 and num_heads_q is not None:
        rest = qkv.shape[2] - read_integer("num_heads_q", num_heads_q)
        if rest <= 0 or rest % 2:
            raise ValueError(
                f"num_heads_q={num_heads_q} must leave K and V equal shares of qkv's "
                f"{qkv.shape[2]} heads"
            )
        q, k, v = qkv.split([num_heads_q, rest // 2, rest // 2], 2)
    else:
        raise ValueError(
            "qkv must be [batch, length, 3, heads, head size], or have 4 dimensions and come with "
            f"num_heads_q, but is {list(qkv.shape)}"
        )
    return flash_attn_func(
        *(q, k, v, softmax_scale, causal, None, q_descale, k_descale, v_descale),
        *(window_size, attention_chunk, softcap),
        deterministic=deterministic,
        sm_margin=sm_margin,
        return_attn_probs=return_attn_probs,
    )


def flash_attn_combine(
    out_partial: Tensor,
    lse_partial: Tensor,
    out: Tensor | None = None,
    out_dtype: torch.dtype | None = None,
) -> tuple[Tensor, Tensor]:
    """`merge_attention` with LSEs of [parts, batch, length, heads]."""
    check_tensors({"out_partial": out_partial, "lse_partial": lse_partial})
    if out_partial.ndim != 5 or lse_partial.shape != out_partial.shape[:-1]:
        raise ValueError(
            "out_partial must be [parts, batch, length, heads, head size] and lse_partial the same "
            f"less the head size, but they are {list(out_partial.shape)} and "
            f"{list(lse_partial.shape)}"
        )
    dtype = out_dtype or out_partial.dtype
    if dtype not in (torch.float16, torch.bfloat16, torch.float32):
        raise TypeError(f"out_dtype must be float16, bfloat16 or float32, not {dtype}")
    if out is not None:
        check_destination("out", out, dtype, out_partial.shape[1:], out_partial.device)
    output, lse = merge_attention(out_partial, lse_partial.mT)
    return output.to(dtype) if out is None else out.copy_(output), lse.mT


def get_scheduler_metadata(
    batch_size: int,
    max_seqlen_q: int,
    max_seqlen_k: int,
    num_heads_q: int,
    num_heads_kv: int,
    headdim: int,
    cache_seqlens: Tensor,
    qkv_dtype: torch.dtype = torch.bfloat16,
    headdim_v: int | None = None,
    cu_seqlens_q: Tensor | None = None,
    cu_seqlens_k_new: Tensor | None = None,
    cache_leftpad: Tensor | None = None,
    page_size: int | None = None,
    max_seqlen_k_new: int = 0,
    causal: bool = False,
    window_size: Sequence[int] = (-1, -1),
    attention_chunk: int = 0,
    has_softcap: bool = False,
    num_splits: int = 0,
    pack_gqa: bool | None = None,
    sm_margin: int = 0,
) -> Tensor:
    """Returns an empty int32 tensor: each of fa3's kernels shares out its work itself."""
    check_tensor("cache_seqlens", cache_seqlens)
    return cache_seqlens.new_empty(0, dtype=torch.int32)


def _flash_attn_forward(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    k_new: Tensor | None = None,
    v_new: Tensor | None = None,
    qv: Tensor | None = None,
    out_: Tensor | None = None,
    cu_seqlens_q: Tensor | None = None,
    cu_seqlens_k: Tensor | None = None,
    cu_seqlens_k_new: Tensor | None = None,
    seqused_q: Tensor | None = None,
    seqused_k: Tensor | None = None,
    max_seqlen_q: int | None = None,
    max_seqlen_k: int | None = None,
    page_table: Tensor | None = None,
    kv_batch_idx: Tensor | None = None,
    leftpad_k: Tensor | None = None,
    rotary_cos: Tensor | None = None,
    rotary_sin: Tensor | None = None,
    seqlens_rotary: Tensor | None = None,
    q_descale: Tensor | None = None,
    k_descale: Tensor | None = None,
    v_descale: Tensor | None = None,
    softmax_scale: float | None = None,
    causal: bool = False,
    window_size_left: int = -1,
    window_size_right: int = -1,
    attention_chunk: int = 0,
    softcap: float = 0.0,
    rotary_interleaved: bool = True,
    scheduler_metadata: Tensor | None = None,
    num_splits: int = 0,
    pack_gqa: bool | None = None,
    sm_margin: int = 0,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """All three forward functions in one. Returns the output, the LSE and two empty tensors."""
    shared: dict[str, Any] = {
        "qv": qv,
        "out": out_,
        "page_table": page_table,
        "q_descale": q_descale,
        "k_descale": k_descale,
        "v_descale": v_descale,
        "softmax_scale": softmax_scale,
        "causal": causal,
        "window_size": (window_size_left, window_size_right),
        "attention_chunk": attention_chunk,
        "softcap": softcap,
        "num_splits": num_splits,
        "pack_gqa": pack_gqa,
        "sm_margin": sm_margin,
    }
    has_lengths = page_table is None or seqused_k is not None or cu_seqlens_k is not None
    for_caches = k_new, v_new, kv_batch_idx, leftpad_k, rotary_cos, rotary_sin
    if has_lengths and all([x is None for x in for_caches]):
        sequences = cu_seqlens_q, cu_seqlens_k, None, None, seqused_q, seqused_k
        results = flash_attn_varlen_func(q, k, v, *sequences, return_attn_probs=True, **shared)
        return _add_parts(*results)
    if seqused_q is not None or cu_seqlens_k is not None:
        raise NotImplementedError(
            "fa3 takes neither seqused_q nor cu_seqlens_k together with k_new, kv_batch_idx, "
            "leftpad_k or rotary_cos"
        )
    results = kvcache.flash_attn_with_kvcache(
        *(q, k, v, k_new, v_new),
        rotary_cos=rotary_cos,
        rotary_sin=rotary_sin,
        cache_seqlens=seqused_k,
        cache_batch_idx=kv_batch_idx,
        cache_leftpad=leftpad_k,
        cu_seqlens_q=cu_seqlens_q,
        cu_seqlens_k_new=cu_seqlens_k_new,
        rotary_seqlens=seqlens_rotary,
        rotary_interleaved=rotary_interleaved,
        return_softmax_lse=True,
        **shared,
    )
    return _add_parts(*results)


def _flash_attn_backward(
    dout: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    out: Tensor,
    softmax_lse: Tensor,
    cu_seqlens_q: Tensor | None = None,
    cu_seqlens_k: Tensor | None = None,
    sequed_q: Tensor | None = None,
    sequed_k: Tensor | None = None,
    max_seqlen_q: int | None = None,
    max_seqlen_k: int | None = None,
    dq: Tensor | None = None,
    dk: Tensor | None = None,
    dv: Tensor | None = None,
    softmax_scale: float | None = None,
    is_causal: bool = False,
    window_size_left: int = -1,
    window_size_right: int = -1,
    softcap: float = 0.0,
    deterministic: bool = False,
    sm_margin: int = 0,
) -> Tensor:
    """Writes `dq`, `dk` and `dv`. Returns each row's sum of `dout * out`, shaped like the LSE.

    `sequed` is FlashAttention-3's own spelling.
    """
    check_tensors({"q": q, "k": k, "v": v, "dout": dout, "out": out, "softmax_lse": softmax_lse})
    check_like("dout", dout, out.dtype, out.shape)
    pairs = (dq, q), (dk, k), (dv, v)
    with torch.no_grad():
        # This comes first, as `dq` may be `dout`. The zero makes the products float32, with no
        # wider copy of their factors.
        sums = torch.addcmul(softmax_lse.new_zeros(1), dout, out).sum(-1).mT
        flash_attn_backward(
            *(dout, q, k, v, out, softmax_lse, cu_seqlens_q, cu_seqlens_k),
            seqused_q=sequed_q,
            seqused_k=sequed_k,
            softmax_scale=softmax_scale,
            causal=is_causal,
            window_size=(window_size_left, window_size_right),
            softcap=softcap,
            sm_margin=sm_margin,
            out=[torch.empty_like(x) if given is None else given for given, x in pairs],
        )
    return sums
