"""The forward functions of FlashAttention-3's Python interface."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ._attention import MAX_INDEX, WHOLE_SEQUENCES, Sequences, attend
from ._region import format_float
from ._replay import replaying
from ._variant import Regions

_OWN_KEY = """%shift = arith.subi %keys, %queries : index
%own = arith.addi %i, %shift : index
"""


def _write_mask(causal: bool, window_size: Sequence[int], chunk: int) -> tuple[str, list[int]]:
    """Returns the mask's lines, and the integers that they use."""
    left, right = window_size
    lines, integers = _OWN_KEY, []
    bounds = [("sle", "%own")] if causal or right == 0 else []
    if right > 0 and not causal:
        lines += "%last = arith.addi %own, %n0 : index\n"
        bounds.append(("sle", "%last"))
        integers.append(min(right, MAX_INDEX))
    if left >= 0:
        lines += f"%first = arith.subi %own, %n{len(integers)} : index\n"
        bounds.append(("sge", "%first"))
        integers.append(min(left, MAX_INDEX))
    if chunk > 0:
        size = f"%n{len(integers)}"
        lines += f"%chunk = arith.floordivsi %own, {size} : index\n"
        lines += f"%start = arith.muli %chunk, {size} : index\n"
        lines += f"%end = arith.addi %start, {size} : index\n"
        bounds += [("sge", "%start"), ("slt", "%end")]
        integers.append(min(chunk, MAX_INDEX))
    keep = ""
    for number, (predicate, bound) in enumerate(bounds):
        lines += f"%within{number} = arith.cmpi {predicate}, %j, {bound} : index\n"
        if keep:
            lines += f"%keep{number} = arith.andi {keep}, %within{number} : i1\n"
        keep = f"%keep{number}" if keep else "%within0"
    return keep and f"{lines}attn.yield {keep} : i1", integers


def _write_soft_cap(cap: float) -> str:
    return f"""%cap = arith.constant {format_float(cap)} : f32
%ratio = arith.divf %score, %cap : f32
%bounded = math.tanh %ratio : f32
%capped = arith.mulf %bounded, %cap : f32
attn.yield %capped : f32"""


def write_options(num_splits: int, pack_gqa: bool | None) -> str:
    packing = "pack-heads=true" if pack_gqa else ""
    return packing if num_splits == 1 else f"{packing} key-splits={num_splits}"


def check_integers(rank: int = 1, **tensors: Tensor | None) -> None:
    for name, x in tensors.items():
        if x is not None and (x.dtype not in (torch.int32, torch.int64) or x.dim() != rank):
            raise TypeError(f"{name} must be int32 or int64, of rank {rank}")


def check_settings(
    unsupported: tuple[Tensor | None, ...], softcap: float, chunk: int, splits: int, margin: int
) -> None:
    for name, value in zip(("qv", "q_descale", "k_descale", "v_descale"), unsupported, strict=True):
        if value is not None:
            raise NotImplementedError(f"fa3 does not support {name}; leave it as None")
    if not 0 <= softcap < math.inf or chunk < 0 or splits < 0 or not 0 <= margin <= MAX_INDEX:
        raise ValueError(
            "softcap, attention_chunk, num_splits and sm_margin must be finite and not negative"
        )


def attend_like_flash(
    qkv: tuple[Tensor, Tensor, Tensor],
    sequences: Sequences,
    softmax_scale: float | None,
    masking: tuple[bool, Sequence[int], int],
    softcap: float,
    options: str,
    sm_margin: int,
    has_lse: bool,
) -> Any:
    """`masking` is `causal`, `window_size` and `attention_chunk`."""
    offsets = (sequences.query_offsets, sequences.key_offsets, sequences.key_offsets)
    for name, x, packing in zip("qkv", qkv, offsets, strict=True):
        rank = 4 if packing is None else 3
        if x.dim() != rank:
            raise ValueError(f"{name} must have {rank} dimensions, but is {list(x.shape)}")
    mask, integers = _write_mask(*masking)
    results = attend(
        *qkv,
        Regions(_write_soft_cap(softcap) if softcap else "", mask),
        softmax_scale,
        integers=integers,
        sequences=sequences,
        has_lse=bool(has_lse),
        sm_margin=sm_margin,
        options=options,
    )
    return tuple(results) if has_lse else results[0]


@replaying
def flash_attn_func(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    softmax_scale: float | None = None,
    causal: bool = False,
    qv: Tensor | None = None,
    q_descale: Tensor | None = None,
    k_descale: Tensor | None = None,
    v_descale: Tensor | None = None,
    window_size: Sequence[int] = (-1, -1),
    attention_chunk: int = 0,
    softcap: float = 0.0,
    num_splits: int = 1,
    pack_gqa: bool | None = None,
    deterministic: bool = False,
    sm_margin: int = 0,
    return_attn_probs: bool = False,
) -> Any:
    """Attention on [batch, length, heads, head size]. `k` and `v` may have fewer heads.

    Masks align the last query with the last key. Around its own key, a query sees `window_size`
    keys to the left and to the right, where -1 is any number, and only its own `attention_chunk`.
    `sm_margin` multiprocessors are left free. With `return_attn_probs`, the result is the output
    and the log-sum-exp, of shape [batch, heads, length].

    Results are always deterministic. `num_splits` and `pack_gqa` help where there are few queries.
    """
    unsupported = (qv, q_descale, k_descale, v_descale)
    check_settings(unsupported, softcap, attention_chunk, num_splits, sm_margin)
    return attend_like_flash(
        (q, k, v),
        WHOLE_SEQUENCES,
        softmax_scale,
        (causal, window_size, attention_chunk),
        softcap,
        write_options(num_splits, pack_gqa),
        sm_margin,
        return_attn_probs,
    )


@replaying
def flash_attn_varlen_func(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    max_seqlen_q: int,
    max_seqlen_k: int,
    seqused_q: Tensor | None = None,
    seqused_k: Tensor | None = None,
    softmax_scale: float | None = None,
    causal: bool = False,
    qv: Tensor | None = None,
    q_descale: Tensor | None = None,
    k_descale: Tensor | None = None,
    v_descale: Tensor | None = None,
    window_size: Sequence[int] = (-1, -1),
    attention_chunk: int = 0,
    softcap: float = 0.0,
    num_splits: int = 1,
    pack_gqa: bool | None = None,
    deterministic: bool = False,
    sm_margin: int = 0,
    return_attn_probs: bool = False,
) -> Any:
    """`flash_attn_func` on sequences that are packed into [tokens, heads, head size].

    Sequence b has the tokens from `cu_seqlens[b]` up to `cu_seqlens[b + 1]`, or only the first
    `seqused[b]` of them. The longest lengths are not needed. The log-sum-exp is [heads, tokens].
    """
    unsupported = (qv, q_descale, k_descale, v_descale)
    check_settings(unsupported, softcap, attention_chunk, num_splits, sm_margin)
    check_integers(
        cu_seqlens_q=cu_seqlens_q,
        cu_seqlens_k=cu_seqlens_k,
        seqused_q=seqused_q,
        seqused_k=seqused_k,
    )
    return attend_like_flash(
        (q, k, v),
        Sequences(cu_seqlens_q, seqused_q, cu_seqlens_k, seqused_k),
        softmax_scale,
        (causal, window_size, attention_chunk),
        softcap,
        write_options(num_splits, pack_gqa),
        sm_margin,
        return_attn_probs,
    )
