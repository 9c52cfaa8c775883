"""The functions of FlashAttention-3's Python interface."""

import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._runtime.native import MAX_INDEX
from .._tracing.modes import is_symbolic
from .attention import attend, differentiate
from .call import Request, Sequences, check_qkv
from .checks import (
    PLAIN_TYPES,
    cache_on_numbers,
    check_differentiable,
    check_flags,
    check_integers,
    check_tensors,
    count_sequences,
    read_float,
    read_integer,
    read_scale,
)
from .descales import add_descales, name_descales, read_descales
from .jagged import are_jagged, attend_to_jagged
from .shards import is_distributed
from .variant import Regions

_MAX_SPLITS = 1024
_OWN_KEY = """%shift = arith.subi %keys, %queries : index
%own = arith.addi %i, %shift : index
"""
_CAUSAL = f"""{_OWN_KEY}%past = arith.cmpi sle, %j, %own : index
attn.yield %past : i1"""
_SOFT_CAP = """%ratio = arith.divf %score, %cap : f32
%bounded = math.tanh %ratio : f32
%limited = arith.mulf %bounded, %cap : f32
attn.yield %limited : f32"""


def _read_bound(name: str, x: Any, least: int = 0) -> int:
    """No length or count passes `MAX_INDEX`, so any larger bound means the same as that."""
    return min(read_integer(name, x, least), MAX_INDEX)


def write_mask(
    causal: bool, window: tuple[int, int] = (-1, -1), chunk: int = 0
) -> tuple[str, list[int]]:
    """Returns the mask's lines, and the integers that they use."""
    left, right = window
    if left < 0 and chunk == 0 and (causal or right < 0):
        return _CAUSAL if causal else "", []
    lines, integers = _OWN_KEY, []
    bounds = [("sle", "%own")] if causal or right == 0 else []
    if right > 0 and not causal:
        lines += "%last = arith.addi %own, %n0 : index\n"
        bounds.append(("sle", "%last"))
        integers.append(right)
    if left >= 0:
        lines += f"%first = arith.subi %own, %n{len(integers)} : index\n"
        bounds.append(("sge", "%first"))
        integers.append(left)
    if chunk > 0:
        size = f"%n{len(integers)}"
        lines += f"%chunk = arith.floordivsi %own, {size} : index\n"
        lines += f"%start = arith.muli %chunk, {size} : index\n"
        lines += f"%end = arith.addi %start, {size} : index\n"
        bounds += [("sge", "%start"), ("slt", "%end")]
        integers.append(chunk)
    keep = ""
    for number, (predicate, bound) in enumerate(bounds):
        lines += f"%within{number} = arith.cmpi {predicate}, %j, {bound} : index\n"
        if keep:
            lines += f"%keep{number} = arith.andi {keep}, %within{number} : i1\n"
        keep = f"%keep{number}" if keep else "%within0"
    return f"{lines}attn.yield {keep} : i1", integers


def _write_soft_cap(cap: float) -> tuple[str, list[float]]:
    """Returns the score's lines, and the floats that they use. A constant cap is the faster."""
    if not cap:
        return "", []
    if is_symbolic(cap):
        return _SOFT_CAP.replace("%cap", "%f0"), [cap]
    return f"%cap = arith.constant {cap:.17e} : f32\n{_SOFT_CAP}", []


def _write_options(num_splits: int, pack_gqa: bool | None, batch_invariant: bool) -> str:
    """The compiler chooses what these do not pin."""
    if batch_invariant:
        return f"{_write_options(num_splits, pack_gqa, False)} batch-invariant=true"
    packing = "" if pack_gqa is None else f"pack-heads={'true' if pack_gqa else 'false'}"
    return f"{packing} key-splits={num_splits}" if num_splits else packing


@cache_on_numbers
def _make_request(
    left: int,
    right: int,
    softmax_scale: float | None,
    causal: bool,
    attention_chunk: int,
    softcap: float,
    num_splits: int,
    pack_gqa: bool | None,
    sm_margin: int,
    has_lse: bool,
    batch_invariant: bool = False,
) -> Request:
    check_flags(causal=causal, pack_gqa=pack_gqa)
    softcap = read_float("softcap", softcap)
    if softcap < 0:
        raise ValueError(f"softcap must not be negative, but is {softcap}")
    # It is part of the kernel, so torch.compile must specialize on it.
    num_splits = operator.index(read_integer("num_splits", num_splits))
    if num_splits > _MAX_SPLITS:
        raise ValueError(f"num_splits must be at most {_MAX_SPLITS}, but is {num_splits}")
    window = _read_bound("window_size[0]", left, -1), _read_bound("window_size[1]", right, -1)
    score, floats = _write_soft_cap(softcap)
    mask, integers = write_mask(causal, window, _read_bound("attention_chunk", attention_chunk))
    return Request(
        Regions(score, mask),
        read_scale("softmax_scale", softmax_scale),
        integers,
        floats,
        options=_write_options(num_splits, pack_gqa, batch_invariant),
        sm_margin=_read_bound("sm_margin", sm_margin),
        has_lse=bool(has_lse),
    )


def read_settings(qv: Tensor | None, window_size: Sequence[int], *others: Any) -> Request:
    """Checks the arguments that FlashAttention's functions share. See `_make_request`."""
    if qv is not None:
        raise NotImplementedError("fa3 does not support qv; leave it as None")
    try:
        left, right = window_size
    except (TypeError, ValueError):
        raise TypeError(f"window_size must be (left, right), not {window_size!r}") from None
    return _make_request(left, right, *others)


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
    num_splits: int = 0,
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

    A tensor of 8-bit floats stands for its elements times its descale, of [batch, KV heads].

    Results are always deterministic. `num_splits` of 0 and `pack_gqa` of None choose by the sizes.
    """
    check_flags(deterministic=deterministic, return_attn_probs=return_attn_probs)
    settings = softmax_scale, causal, attention_chunk, softcap, num_splits, pack_gqa, sm_margin
    request = read_settings(qv, window_size, *settings, return_attn_probs)
    descales = name_descales(q_descale, k_descale, v_descale)
    if type(q) not in PLAIN_TYPES and are_jagged(q, k, v):
        if request.has_lse or descales:
            raise NotImplementedError(
                "nested tensors go with neither return_attn_probs nor descales"
            )
        return attend_to_jagged((q, k, v), request)
    is_ordinary = check_tensors({"q": q, "k": k, "v": v}, descales)
    if not q.ndim == k.ndim == v.ndim == 4:
        name, x = next((name, x) for name, x in zip("qkv", (q, k, v), strict=True) if x.ndim != 4)
        raise ValueError(f"{name} must have 4 dimensions, but is {list(x.shape)}")
    tensors: list[Tensor] = []
    if descales:
        request, tensors = add_descales(request, read_descales((q, k, v), descales, q.shape[0]))
    results = attend(q, k, v, request, tensors=tensors, is_ordinary=is_ordinary)
    return tuple(results) if request.has_lse else results[0]


def _check_sequences(q: Tensor, k: Tensor, v: Tensor, sequences: Sequences) -> int:
    """Returns their number."""
    batch = count_sequences("q", q, "cu_seqlens_q", sequences.query_offsets)
    check_integers("cu_seqlens_k", sequences.key_offsets, batch + 1)
    check_integers("seqused_q", sequences.query_lengths, batch)
    check_integers("seqused_k", sequences.key_lengths, batch)
    for name, x in (("k", k), ("v", v)):
        if count_sequences(name, x, "cu_seqlens_k", sequences.key_offsets) != batch:
            raise ValueError(f"{name} has a batch size of {x.shape[0]}, but q of {batch}")
    return batch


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
    num_splits: int = 0,
    pack_gqa: bool | None = None,
    deterministic: bool = False,
    sm_margin: int = 0,
    return_attn_probs: bool = False,
) -> Any:
    """`flash_attn_func` on sequences that are packed into [tokens, heads, head size].

    Sequence b has the tokens from `cu_seqlens[b]` up to `cu_seqlens[b + 1]`, or only the first
    `seqused[b]` of them. The longest lengths are not needed. The log-sum-exp is [heads, tokens].
    """
    check_flags(deterministic=deterministic, return_attn_probs=return_attn_probs)
    settings = softmax_scale, causal, attention_chunk, softcap, num_splits, pack_gqa, sm_margin
    request = read_settings(qv, window_size, *settings, return_attn_probs)
    offsets = {"cu_seqlens_q": cu_seqlens_q, "cu_seqlens_k": cu_seqlens_k}
    lengths = {"seqused_q": seqused_q, "seqused_k": seqused_k}
    descales = name_descales(q_descale, k_descale, v_descale)
    is_ordinary = check_tensors({"q": q, "k": k, "v": v}, offsets | lengths | descales)
    sequences = Sequences(cu_seqlens_q, seqused_q, cu_seqlens_k, seqused_k)
    batch = _check_sequences(q, k, v, sequences)
    tensors: list[Tensor] = []
    if descales:
        request, tensors = add_descales(request, read_descales((q, k, v), descales, batch))
    results = attend(q, k, v, request, sequences, tensors=tensors, is_ordinary=is_ordinary)
    return tuple(results) if request.has_lse else results[0]


def flash_attn_backward(
    d_output: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    output: Tensor,
    lse: Tensor,
    cu_seqlens_q: Tensor | None = None,
    cu_seqlens_k: Tensor | None = None,
    *,
    seqused_q: Tensor | None = None,
    seqused_k: Tensor | None = None,
    softmax_scale: float | None = None,
    causal: bool = False,
    window_size: Sequence[int] = (-1, -1),
    attention_chunk: int = 0,
    softcap: float = 0.0,
    sm_margin: int = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of `q`, `k` and `v` for `flash_attn_func`, or with offsets its varlen form.

    `output` and `lse` may be those of an attention to more keys than `k` has, as in ring attention.
    The gradient of `q` is then the part of a sum that comes from these keys.
    """
    settings = softmax_scale, causal, attention_chunk, softcap, 0, None, sm_margin, True
    request = read_settings(None, window_size, *settings)
    given = {"output": output, "lse": lse, "d_output": d_output}
    sequences = Sequences(cu_seqlens_q, seqused_q, cu_seqlens_k, seqused_k)
    names = "cu_seqlens_q", "seqused_q", "cu_seqlens_k", "seqused_k"
    tensors = {"q": q, "k": k, "v": v} | given
    check_tensors(tensors, dict(zip(names, sequences[:4], strict=True)))
    for name, x in tensors.items():
        if is_distributed(x):
            raise TypeError(f"{name} is a DTensor; pass it .to_local()")
    _check_sequences(q, k, v, sequences)
    heads, _, _, value_size = check_qkv(q, k, v, sequences, is_transposed=False)
    check_differentiable(q, k, v)
    like_output = q.dtype, (*q.shape[:-1], value_size)
    like_lse = torch.float32, (*q.shape[:-3], heads, q.shape[-3])
    for name, x in given.items():
        dtype, shape = like_lse if name == "lse" else like_output
        if x.dtype != dtype or x.shape != shape:
            raise ValueError(
                f"{name} must be {dtype} of shape {list(shape)}, but is {x.dtype} of shape "
                f"{list(x.shape)}"
            )
    dq, dk, dv = differentiate((q, k, v), list(given.values()), request, sequences)
    return dq, dk, dv
