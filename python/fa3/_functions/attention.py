"""Takes a call straight to the runtime, or through PyTorch's dispatcher if something watches."""

from collections.abc import Sequence
from typing import NoReturn

from torch import Tensor

from .append import NewTokens
from .call import WHOLE_SEQUENCES, Request, Sequences, check_qkv, run
from .checks import PLAIN_TYPES, are_ordinary, check_tensor
from .ops import call_op
from .traced_append import append


def _blame_subclass(named: list[tuple[str, Tensor]], error: Exception) -> NoReturn:
    """Names the tensor whose class did not pass the op on, if there is one."""
    for name, x in named:
        if type(x) not in PLAIN_TYPES:
            message = f"{name} is a {type(x).__name__}, which cannot run fa3's op"
            raise TypeError(f"{message}; pass a plain tensor") from error
    raise error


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
    """Calls the op, which autograd, tracers and subclasses see."""
    for x in tensors:
        check_tensor("a tensor that a score or a mask reads", x, q.device)
    if not q.device == k.device == v.device:
        raise ValueError(f"the query, key and value are on {q.device}, {k.device} and {v.device}")
    if not (q.is_cuda or q.is_cpu or q.is_meta):
        raise ValueError(f"fa3 runs on CUDA devices, and slowly on the CPU, but not on {q.device}")
    check_qkv(q, k, v, sequences, request.is_transposed)
    if new is not None:
        query_offsets, _, _, lengths, _, pages = sequences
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
    is_ordinary: bool | None = None,
) -> list[Tensor]:
    """Takes [batch, length, heads, head size], less the batch if the sequences have offsets.

    Returns the output, and then any LSE. `new` tokens are first appended to `k` and `v`. A caller
    that has checked all the tensors says whether they `are_ordinary`.
    """
    if is_ordinary is None:
        assert new is None, "the caller checks new tokens"
        given = [x for x in sequences if x is not None]
        is_ordinary = are_ordinary([q, k, v, *given, *blocks, *tensors])
    # Without heads no program runs, but new tokens must still be appended.
    is_direct = is_ordinary and (new is None or q.shape[-2] > 0)
    return (run if is_direct else _dispatch)(q, k, v, request, sequences, blocks, tensors, new)
