"""Takes a call straight to the runtime, or through PyTorch's dispatcher if something watches."""

from collections.abc import Sequence
from typing import NoReturn

from torch import Tensor
from torch.autograd import profiler

from .append import NewTokens
from .call import WHOLE_SEQUENCES, Request, Sequences, check_qkv, run
from .checks import PLAIN_TYPES, are_ordinary, check_tensor
from .destinations import can_write, copy_into
from .dropout import add_dropout
from .eager import EagerAttention
from .latent import join_qv_if_needed
from .ops import call_op
from .shards import Shards, is_distributed
from .traced_append import append


def _blame_subclass(named: list[tuple[str, Tensor]], error: Exception) -> NoReturn:
    """Names the tensor whose class did not pass the op on, if there is one."""
    for name, x in named:
        if type(x) not in PLAIN_TYPES:
            message = f"{name} is a {type(x).__name__}, which cannot run fa3's op"
            raise TypeError(f"{message}; pass a plain tensor") from error
    raise error


def _attend_to_shards(
    qkv: Sequence[Tensor], request: Request, sequences: Sequences, masks: Sequence[Tensor]
) -> list[Tensor]:
    """`masks` are [batch, heads, ...]. Lengths and offsets are for the whole batch."""
    heads, length = (1, 2) if request.is_transposed else (-2, -3)
    dims = 0 if all([x is None for x in sequences]) else None, heads % qkv[0].ndim
    if any([x.ndim != qkv[0].ndim for x in qkv]):
        raise NotImplementedError("DTensors must be all packed, or none")
    shards = Shards(qkv, dims, length % qkv[0].ndim)
    q, k, v = [shards.take(x, dims) for x in qkv]
    tensors = [shards.take_table(x) for x in masks]
    output, *lse = attend(q, k, v, request, sequences, tensors=tensors)
    return [shards.join(output, dims), *[shards.join(x, (dims[0], x.ndim - 2)) for x in lse]]


def _dispatch(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    request: Request,
    sequences: Sequences,
    blocks: Sequence[Tensor],
    tensors: Sequence[Tensor],
    new: NewTokens | None,
) -> list[Tensor]:
    """Calls the op, which tracers and subclasses see, unless only autograd has to."""
    if new is None:
        q, k, sequences = join_qv_if_needed(q, k, v, sequences, tensors)
    operands = [q, k, v, *sequences, *blocks, *tensors]
    is_plain = new is None and are_ordinary([x for x in operands if x is not None], may_train=True)
    if is_plain and not profiler._is_profiler_enabled:
        results = EagerAttention.apply(request._replace(has_lse=True), len(blocks), *operands)
        return list(results if request.has_lse else results[:1])
    for x in tensors:
        check_tensor("a tensor that a score or a mask reads", x, q.device)
    if not q.device == k.device == v.device:
        raise ValueError(f"the query, key and value are on {q.device}, {k.device} and {v.device}")
    if not (q.is_cuda or q.is_cpu or q.is_meta):
        raise ValueError(f"fa3 runs on CUDA devices, and slowly on the CPU, but not on {q.device}")
    check_qkv(q, k, v, sequences, request.is_transposed)
    if any([is_distributed(x) for x in (q, k, v)]):
        assert not blocks, "attend_with_mods takes the shards itself"
        if new is not None:
            raise NotImplementedError("fa3 cannot append to a DTensor; pass it .to_local()")
        return _attend_to_shards((q, k, v), request, sequences, tensors)
    if any([x is not None and is_distributed(x) for x in (*tensors, *sequences)]):
        raise TypeError("only a mask or a score's tensor may be a DTensor, if the query is one too")
    if new is not None:
        query_offsets, _, _, lengths, _, pages = sequences[:6]
        q, lengths = append(q, (k, v), new, lengths, pages, query_offsets)
        sequences = Sequences(*sequences[:3], lengths, *sequences[4:])

    try:
        return call_op((q, k, v), request, sequences, blocks, tensors)
    except (NotImplementedError, TypeError) as error:
        others = [x for x in (*tensors, *blocks, *sequences) if x is not None]
        named = [("the query", q), ("the key", k), ("the value", v)]
        _blame_subclass(named + [("a mask, or another operand,", x) for x in others], error)


def attend(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    request: Request,
    sequences: Sequences = WHOLE_SEQUENCES,
    *,
    blocks: Sequence[Tensor] = (),
    tensors: Sequence[Tensor] = (),
    new: NewTokens | None = None,
    dropout: float = 0.0,
    is_ordinary: bool | None = None,
    out: Tensor | None = None,
) -> list[Tensor]:
    """Takes [batch, length, heads, head size], less the batch if the sequences have offsets.

    Returns the output, and then any LSE. `new` tokens are first appended to `k` and `v`. A caller
    that has checked all the tensors says whether they `are_ordinary`. The output goes to any `out`.
    """
    if dropout:
        request, tensors = add_dropout(request, tensors, dropout, q.device)
    if is_ordinary is None:
        assert new is None, "the caller checks new tokens"
        given = [x for x in sequences if x is not None]
        is_ordinary = are_ordinary([q, k, v, *given, *blocks, *tensors])
    operands = q, k, v, request, sequences, blocks, tensors, new
    destinations = [] if out is None else [out]
    # Without heads no program runs, but new tokens must still be appended.
    if not is_ordinary or (new is not None and q.shape[-2] == 0):
        return copy_into(destinations, _dispatch(*operands))
    if out is not None:
        read = q, k, v, *sequences, *blocks, *tensors, *(new.list_tensors() if new else ())
        if not can_write(destinations, read):
            return copy_into(destinations, run(*operands))
    if not profiler._is_profiler_enabled:
        return run(*operands, destinations=destinations)
    with profiler.record_function("fa3::attention"):
        return run(*operands, destinations=destinations)


def differentiate(
    qkv: Sequence[Tensor],
    given: Sequence[Tensor],
    request: Request,
    sequences: Sequences = WHOLE_SEQUENCES,
    destinations: Sequence[Tensor] = (),
) -> list[Tensor]:
    """Returns dQ, dK and dV, `given` an output, its LSE and the output's gradient."""
    read = [x for x in (*qkv, *given, *sequences) if x is not None]
    if are_ordinary(read) and can_write(destinations, read) and not profiler._is_profiler_enabled:
        q, k, v = qkv
        return run(q, k, v, request, sequences, (), (), None, given, (), destinations)
    return copy_into(destinations, call_op(qkv, request, sequences, (), (), given))
