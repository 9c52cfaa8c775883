"""PyTorch's `scaled_dot_product_attention`."""

import functools
import math
import operator
from typing import Any

import torch
from torch import Tensor

from .attention import attend
from .call import Request
from .checks import PLAIN_TYPES, cache_on_numbers, check_flags, check_tensors, read_scale
from .dropout import read_rate
from .flash_settings import write_mask
from .jagged import are_jagged, attend_to_jagged
from .ring import attend_in_ring, needs_ring
from .variant import Regions

_CAUSAL = "%past = arith.cmpi sle, %j, %i : index\n"
_FLOATS = {torch.float16: "f16", torch.bfloat16: "bf16", torch.float32: "f32"}


def _write_regions(
    is_causal: bool,
    dtype: torch.dtype | None = None,
    *varies: bool,
) -> Regions:
    """The other arguments describe a mask, and along which of its dimensions it `varies`."""
    causal = f"{_CAUSAL}attn.yield %past : i1" if is_causal else ""
    if dtype is None:
        return Regions(mask=causal)
    place = ", ".join([f"%{x}" if y else "%zero" for x, y in zip("bhij", varies, strict=True)])
    read = f"""%zero = arith.constant 0 : index
%read = tensor.extract %t0[{place}] : !t0
"""
    if dtype == torch.bool and is_causal:
        return Regions(
            mask=f"{read}{_CAUSAL}%both = arith.andi %past, %read : i1\nattn.yield %both : i1"
        )
    if dtype == torch.bool:
        return Regions(mask=f"{read}attn.yield %read : i1")
    if dtype not in _FLOATS:
        raise TypeError(f"attn_mask must be bool, float16, bfloat16 or float32, not {dtype}")
    bias = "%read"
    if dtype != torch.float32:
        read, bias = f"{read}%bias = arith.extf %read : {_FLOATS[dtype]} to f32\n", "%bias"
    return Regions(f"{read}%sum = arith.addf %score, {bias} : f32\nattn.yield %sum : f32", causal)


@cache_on_numbers
def _make_request(scale: float | None, length_place: int, *masks: Any) -> Request:
    """`masks` are the arguments of `_write_regions`."""
    regions, scale = _write_regions(*masks), read_scale("scale", scale)
    return Request(regions, scale, is_transposed=True, length_place=length_place)


def _spread(x: Tensor, batch: tuple[int, ...], heads: int) -> Tensor:
    """Broadcasts to [batch, heads, rows, columns]. Only merging several batches may copy."""
    *outer, rows, columns = x.shape
    if len(batch) == 1 and outer == [batch[0], heads]:
        return x
    spread = x.expand(*batch, heads, rows, columns)
    return spread if len(batch) == 1 else spread.reshape(math.prod(batch), heads, rows, columns)


def _spread_mask(
    mask: Tensor, batch: tuple[int, ...], heads: int
) -> tuple[Tensor, tuple[bool, ...]]:
    """Returns it with four dimensions, and whether a position indexes each.

    What is broadcast gets no index, so that the compiler can survey it once for all.
    """
    has_batch = not all([size == 1 for size in mask.shape[:-3]]) or not _is_many(math.prod(batch))
    has_heads = _is_many(_count_heads(mask))
    if has_heads and mask.stride(-3) == 0 and not mask.requires_grad:
        mask, has_heads = mask.narrow(-3, 0, 1), False
    mask = _spread(mask, batch if has_batch else (1,) * len(batch), heads if has_heads else 1)
    return mask, (has_batch, has_heads, _is_many(mask.shape[2]), _is_many(mask.shape[3]))


def _is_many(size: int) -> bool:
    """The branch makes torch.compile decide."""
    return True if size != 1 else False  # noqa: SIM210


def _count_heads(x: Tensor) -> int:
    heads: int = x.shape[-3] if x.dim() > 2 else 1
    return heads


def _match_heads(query: Tensor, key: Tensor, value: Tensor, enable_gqa: bool) -> tuple[int, int]:
    """Returns the number of query heads, and one number of heads for both the key and the value."""
    heads, key_heads, value_heads = [_count_heads(x) for x in (query, key, value)]
    kv_heads = value_heads if key_heads == 1 else key_heads
    heads = kv_heads if heads == 1 else heads
    for name, count in (("key", key_heads), ("value", value_heads)):
        if count == 1 or count == heads:
            continue
        if count == 0 or heads % count != 0:
            raise ValueError(f"the query's {heads} heads are no multiple of the {name}'s {count}")
        if not enable_gqa:
            raise ValueError(
                f"the query has {heads} heads and the {name} {count}; pass enable_gqa=True"
            )
    if value_heads != 1 and value_heads != kv_heads:
        kv_heads = math.lcm(operator.index(key_heads), operator.index(value_heads))
    return heads, kv_heads


def _repeat_heads(x: Tensor, heads: int) -> Tensor:
    """A kernel has as many heads of values as of keys. One head broadcasts with no copy."""
    count = _count_heads(x)
    return x if count == 1 or count == heads else x.repeat_interleave(heads // count, -3)


def _broadcast_batches(query: Tensor, key: Tensor, value: Tensor) -> tuple[int, ...]:
    batch: tuple[int, ...] = query.shape[:-3]
    if key.shape[:-3] == batch and value.shape[:-3] == batch:
        return batch
    try:
        return tuple(torch.broadcast_shapes(batch, key.shape[:-3], value.shape[:-3]))
    except RuntimeError:
        raise ValueError(
            f"the batches of the query {list(query.shape)}, the key {list(key.shape)} and the "
            f"value {list(value.shape)} do not broadcast"
        ) from None


def _match_shapes(
    query: Tensor, key: Tensor, value: Tensor, enable_gqa: bool
) -> tuple[Tensor, Tensor, Tensor, tuple[int, ...]]:
    """Returns each as [batch, heads, length, head size], and the batches that became one."""
    q, k, v = query.shape, key.shape, value.shape
    if len(q) == len(k) == len(v) == 4 and q[0] == k[0] == v[0] and k[1] == v[1]:
        if q[1] == k[1] or (enable_gqa and 0 < k[1] < q[1] and q[1] % k[1] == 0):
            return query, key, value, (q[0],)
    elif min(len(q), len(k), len(v)) < 2:
        raise ValueError("the query, key and value must have at least 2 dimensions")
    batch = _broadcast_batches(query, key, value)
    heads, kv_heads = _match_heads(query, key, value, enable_gqa)
    key, value = [_spread(_repeat_heads(x, kv_heads), batch, kv_heads) for x in (key, value)]
    return _spread(query, batch, heads), key, value, batch


def _is_causal_bias(mask: Any) -> bool:
    if mask is None or type(mask) in PLAIN_TYPES:
        return False
    from torch.nn.attention.bias import CausalBias  # It is slow to import.

    return isinstance(mask, CausalBias)


def _write_causal_bias(bias: Any, is_causal: bool, queries: int, keys: int) -> Regions:
    if is_causal:
        raise ValueError("attn_mask is a causal bias, which does not go with is_causal")
    if (bias.seq_len_q, bias.seq_len_kv) != (queries, keys):
        raise ValueError(
            f"attn_mask is a bias for {bias.seq_len_q} queries and {bias.seq_len_kv} keys, but "
            f"there are {queries} and {keys}"
        )
    if bias.variant.name == "UPPER_LEFT":
        return _write_regions(is_causal=True)
    return Regions(mask=write_mask(causal=True)[0])


def _check_mask(mask: Tensor, scores: tuple[int, ...]) -> None:
    shape = mask.shape
    pairs = zip(reversed(shape), reversed(scores), strict=False)
    if len(shape) > len(scores) or any([size != 1 and size != wanted for size, wanted in pairs]):
        raise ValueError(
            f"attn_mask is {list(mask.shape)}, which does not broadcast to the scores' "
            f"[..., heads, queries, keys] of {list(scores)}"
        )


def find_length_place(query: Tensor) -> int:
    """Takes [batch, heads, length, head size]. The branches make torch.compile decide."""
    batch, heads, length, _ = query.stride()
    if heads >= length:
        return 2
    return 0 if 0 < batch < length else 1


def autocast(*tensors: Tensor) -> list[Tensor]:
    """Converts the tensors as an enabled autocast does for PyTorch's own attention."""
    device = "cuda" if tensors[0].is_cuda else "cpu"
    if not torch.is_autocast_enabled(device):
        return list(tensors)
    return [x.to(torch.get_autocast_dtype(device)) if x.dtype in _FLOATS else x for x in tensors]


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """Attention on [..., heads, length, head size], in float16 or bfloat16.

    `attn_mask` is True where a query sees a key, is added to the scores, or is a `CausalBias`.
    `is_causal` aligns the first query with the first key. With `enable_gqa`, `key` and `value` may
    have fewer heads.
    """
    rate = 0.0 if dropout_p == 0 else read_rate("dropout_p", dropout_p, (query, key, value))
    check_flags(is_causal=is_causal, enable_gqa=enable_gqa)
    if type(query) not in PLAIN_TYPES and are_jagged(query, key, value):
        if attn_mask is not None or needs_ring(query):
            raise NotImplementedError("nested tensors take no attn_mask, and no context_parallel")
        _match_heads(query, key, value, enable_gqa)
        request = _make_request(scale, 1, is_causal)
        return attend_to_jagged(autocast(query, key, value), request, rate)
    is_bias = _is_causal_bias(attn_mask)
    optional = None if attn_mask is None or is_bias else {"attn_mask": attn_mask}
    is_ordinary = check_tensors({"query": query, "key": key, "value": value}, optional)
    query, key, value = autocast(query, key, value)
    q, k, v, batch = _match_shapes(query, key, value, enable_gqa)

    masks: list[Tensor] = []
    if needs_ring(q):
        if attn_mask is not None or query.ndim != 4:
            raise NotImplementedError(
                "context parallel attention takes [batch, heads, length, head size], and no "
                "attn_mask"
            )
        make_request = functools.partial(_make_request, scale, find_length_place(q))
        return attend_in_ring((q, k, v), make_request, bool(is_causal))
    if attn_mask is None:
        request = _make_request(scale, find_length_place(q), is_causal)
    elif is_bias:
        regions = _write_causal_bias(attn_mask, is_causal, q.shape[2], k.shape[2])
        request = Request(regions, *_make_request(scale, find_length_place(q), False)[1:])
    else:
        _, heads, queries, _ = q.shape
        _check_mask(attn_mask, (*batch, heads, queries, k.shape[2]))
        (mask,) = autocast(attn_mask)
        mask, varies = _spread_mask(mask if mask.ndim > 1 else torch.atleast_2d(mask), batch, heads)
        masks = [mask]
        request = _make_request(scale, find_length_place(q), is_causal, mask.dtype, *varies)
    (output,) = attend(q, k, v, request, tensors=masks, dropout=rate, is_ordinary=is_ordinary)
    rank = 4 if q is query else max(query.ndim, key.ndim, value.ndim)
    return output if rank == 4 else output.reshape((*batch, *output.shape[1:])[-rank:])
