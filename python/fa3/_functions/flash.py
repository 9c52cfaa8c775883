"""The functions of FlashAttention-3's Python interface that take no cache."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .attention import attend, differentiate
from .call import WHOLE_SEQUENCES, Request, Sequences, check_qkv
from .checks import (
    PLAIN_TYPES,
    check_differentiable,
    check_flags,
    check_integers,
    check_tensors,
    count_sequences,
)
from .descales import add_descales, name_descales, read_descales
from .destinations import check_destination, check_like, check_out
from .flash_mods import add_mods
from .flash_settings import read_settings
from .jagged import are_jagged, attend_to_jagged
from .latent import check_latent
from .mods import Mod
from .shards import is_distributed


def _attend(
    qkv: tuple[Tensor, Tensor, Tensor],
    request: Request,
    sequences: Sequences,
    batch: int,
    descales: dict[str, Tensor],
    mods: tuple[Mod | None, Mod | None, Tensor | None],
    out: Tensor | None,
    is_ordinary: bool | None,
) -> Any:
    check_latent(qkv, sequences.qv, sequences.picks, descales)
    tensors: list[Tensor] = []
    if any([x is not None for x in mods]):
        is_dense = all([x is None for x in sequences[:-2]])
        request, tensors = add_mods(request, qkv, batch, *mods, is_dense=is_dense)
        is_ordinary = None
    if descales:
        request, tensors = add_descales(request, tensors, read_descales(qkv, descales, batch))
    check_out(out, *qkv)
    results = attend(*qkv, request, sequences, tensors=tensors, is_ordinary=is_ordinary, out=out)
    return tuple(results) if request.has_lse else results[0]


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
    *,
    out: Tensor | None = None,
    sinks: Tensor | None = None,
    score_mod: Mod | None = None,
    mask_mod: Mod | None = None,
    indices: Tensor | None = None,
    fp8_weights: bool = False,
) -> Any:
    """Attention on [batch, length, heads, head size]. `k` and `v` may have fewer heads.

    Masks align the last query with the last key. Around its own key, a query sees `window_size`
    keys to the left and to the right, where -1 is any number, and only its own `attention_chunk`.
    `sm_margin` multiprocessors are left free. With `return_attn_probs`, the result is the output
    and the log-sum-exp, of shape [batch, heads, length].

    With `qv`, of `v`'s head size, a score is `q @ k + qv @ v`, and the default scale counts both
    sizes. `indices` is [batch, length, n]: the positions of the keys that all of a token's heads
    may see. A negative entry is no key.

    A tensor of 8-bit floats stands for its elements times its descale, of [batch, KV heads].
    `fp8_weights` also rounds the softmax's weights to e4m3: slightly faster at head size 256, for
    ten times the error.

    Results are always deterministic. `num_splits` of 0 or less and `pack_gqa` of None choose by the
    sizes.

    `out` receives the output. `sinks` has a logit for each head, which joins every row's softmax.
    `score_mod(score, batch, head, query, key)` follows any soft cap, and `mask_mod(batch, head,
    query, key)` hides more keys. Their `query` is the position of the query's own key.
    """
    check_flags(
        deterministic=deterministic, return_attn_probs=return_attn_probs, fp8_weights=fp8_weights
    )
    settings = softmax_scale, causal, attention_chunk, softcap, num_splits, pack_gqa, sm_margin
    batch_invariant = False
    request = read_settings(window_size, *settings, return_attn_probs, batch_invariant, fp8_weights)
    descales = name_descales(q_descale, k_descale, v_descale)
    if type(q) not in PLAIN_TYPES and are_jagged(q, k, v):
        extras = qv, out, sinks, score_mod, mask_mod, indices
        if request.has_lse or descales or any([x is not None for x in extras]):
            raise NotImplementedError(
                "nested tensors take no qv, indices, return_attn_probs, descales, out, sinks or "
                "mods"
            )
        return attend_to_jagged((q, k, v), request)
    is_ordinary = check_tensors(
        {"q": q, "k": k, "v": v}, {"qv": qv, "indices": indices, **descales}
    )
    if not q.ndim == k.ndim == v.ndim == 4:
        name, x = next((name, x) for name, x in zip("qkv", (q, k, v), strict=True) if x.ndim != 4)
        raise ValueError(f"{name} must have 4 dimensions, but is {list(x.shape)}")
    mods = score_mod, mask_mod, sinks
    sequences = WHOLE_SEQUENCES
    if qv is not None or indices is not None:
        sequences = Sequences(picks=indices, qv=qv)
    return _attend((q, k, v), request, sequences, q.shape[0], descales, mods, out, is_ordinary)


def _check_sequences(q: Tensor, k: Tensor, v: Tensor, sequences: Sequences) -> int:
    """Returns their number."""
    batch = count_sequences("q", q, "cu_seqlens_q", sequences.query_offsets)
    check_integers("cu_seqlens_k", sequences.key_offsets, batch + 1)
    check_integers("seqused_q", sequences.query_lengths, batch)
    check_integers("seqused_k", sequences.key_lengths, batch)
    if sequences.pages is not None:
        check_integers("page_table", sequences.pages, batch, None)
        if k.ndim != 4 or v.ndim != 4:
            raise ValueError(
                "with a page_table, k and v must be [pages, page size, heads, head size], but are "
                f"{list(k.shape)} and {list(v.shape)}"
            )
        if sequences.key_offsets is None and sequences.key_lengths is None:
            raise ValueError("a page_table needs seqused_k or cu_seqlens_k")
        return batch
    for name, x in (("k", k), ("v", v)):
        if count_sequences(name, x, "cu_seqlens_k", sequences.key_offsets) != batch:
            raise ValueError(f"{name} has a batch size of {x.shape[0]}, but q of {batch}")
    return batch


def flash_attn_varlen_func(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    cu_seqlens_q: Tensor | None,
    cu_seqlens_k: Tensor | None,
    max_seqlen_q: int | None,
    max_seqlen_k: int | None,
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
    *,
    out: Tensor | None = None,
    sinks: Tensor | None = None,
    score_mod: Mod | None = None,
    mask_mod: Mod | None = None,
    page_table: Tensor | None = None,
    indices: Tensor | None = None,
) -> Any:
    """`flash_attn_func` on sequences that are packed into [tokens, heads, head size].

    Sequence b has the tokens from `cu_seqlens[b]` up to `cu_seqlens[b + 1]`, or only the first
    `seqused[b]` of them. The longest lengths are not needed. The log-sum-exp is [heads, tokens].

    With a `page_table`, `k` and `v` are [pages, page size, heads, head size]. Sequence b then has
    `seqused_k[b]` keys, or as many as `cu_seqlens_k` gives it, in the pages `page_table[b]`.
    """
    check_flags(deterministic=deterministic, return_attn_probs=return_attn_probs)
    settings = softmax_scale, causal, attention_chunk, softcap, num_splits, pack_gqa, sm_margin
    request = read_settings(window_size, *settings, return_attn_probs)
    offsets = {"cu_seqlens_q": cu_seqlens_q, "cu_seqlens_k": cu_seqlens_k}
    others = {"seqused_q": seqused_q, "seqused_k": seqused_k, "page_table": page_table}
    others |= {"qv": qv, "indices": indices}
    descales = name_descales(q_descale, k_descale, v_descale)
    is_ordinary = check_tensors({"q": q, "k": k, "v": v}, offsets | others | descales)
    rest = None, page_table, indices, qv
    sequences = Sequences(cu_seqlens_q, seqused_q, cu_seqlens_k, seqused_k, *rest)
    batch = _check_sequences(q, k, v, sequences)
    if page_table is not None and cu_seqlens_k is not None:
        lengths = cu_seqlens_k.diff() if seqused_k is None else seqused_k
        sequences = Sequences(cu_seqlens_q, seqused_q, None, lengths, *rest)
    mods = score_mod, mask_mod, sinks
    return _attend((q, k, v), request, sequences, batch, descales, mods, out, is_ordinary)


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
    out: Sequence[Tensor] | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of `q`, `k` and `v` for `flash_attn_func`, or with offsets its varlen form.

    `output` and `lse` may be those of an attention to more keys than `k` has, as in ring attention.
    The gradient of `q` is then the part of a sum that comes from these keys. `out` is three
    tensors that receive the gradients.
    """
    settings = softmax_scale, causal, attention_chunk, softcap, 0, None, sm_margin, True
    request = read_settings(window_size, *settings)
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
        check_like(name, x, *(like_lse if name == "lse" else like_output))
    if out is not None:
        if not isinstance(out, (tuple, list)) or len(out) != 3:
            raise TypeError("out must be a tuple of the tensors dq, dk and dv")
        for name, x, like in zip(("dq", "dk", "dv"), out, (q, k, v), strict=True):
            check_destination(name, x, like.dtype, like.shape, like.device)
    dq, dk, dv = differentiate((q, k, v), list(given.values()), request, sequences, out or ())
    return dq, dk, dv
