"""The PyTorch op behind each of the package's attention functions."""

import functools
from collections.abc import Sequence
from ctypes import c_float
from typing import Any, NamedTuple, NoReturn

import torch
from torch import Tensor
from torch.compiler import is_compiling

from .._runtime.program import Program
from .._runtime.source import Source
from .._runtime.types import ELEMENTS
from .._tracing.modes import HAS_DYNAMIC_FLOATS, is_symbolic, refuse_gradient
from .append import NewTokens
from .checks import PLAIN_TYPES, are_ordinary, check_operands, check_tensor
from .traced_append import append
from .variant import NO_SEQUENCES, Regions, Variant

_LINE_END = ";"
"""In the op's strings. Inductor copies those into comments, which a real one would end."""


class Sequences(NamedTuple):
    """The operands of the clauses of `attn.attention` that have these names."""

    query_offsets: Tensor | None = None
    query_lengths: Tensor | None = None
    key_offsets: Tensor | None = None
    key_lengths: Tensor | None = None
    key_starts: Tensor | None = None
    pages: Tensor | None = None


WHOLE_SEQUENCES = Sequences()


class Request(NamedTuple):
    """All of a call but its tensors."""

    regions: Regions
    scale: float | None = None
    integers: Sequence[int] = ()
    floats: Sequence[float] = ()
    block_shape: Sequence[int] = ()
    options: str = ""
    sm_margin: int = 0
    is_transposed: bool = False
    """Whether the tensors have their heads before their length."""
    heads_first: bool = False
    """Whether the output's memory has."""
    has_lse: bool = False


def _allocate(
    q: Tensor, value_size: int, is_transposed: bool, heads_first: bool, has_lse: bool
) -> list[Tensor]:
    # Sizes that are not in a tuple take PyTorch half the time to parse.
    *batch, outer, inner, _ = q.shape
    if heads_first == is_transposed:
        output = q.new_empty(*batch, outer, inner, value_size)
    else:
        strides = outer * inner * value_size, value_size, outer * value_size, 1
        output = q.new_empty_strided((*batch, outer, inner, value_size), strides[1 - len(batch) :])
    if not has_lse:
        return [output]
    rows = (outer, inner) if is_transposed else (inner, outer)
    return [output, q.new_empty(*batch, *rows, dtype=torch.float32)]


@functools.cache
def _get_program(options: str, *fields: Any) -> Program:
    """Takes the fields of a `Variant`, which are quicker to hash than that is to make."""
    return Program(Source(Variant(*fields).text(), options, is_cached=True))


@functools.lru_cache(1024)
def _is_default_scale(scale: float, head_size: int) -> bool:
    return c_float(scale).value == c_float(head_size**-0.5).value


def _check_operands(
    q: Tensor, k: Tensor, v: Tensor, sequences: Sequences, is_transposed: bool
) -> tuple[int, int, int, int]:
    query_offsets, _, key_offsets, _, _, pages = sequences
    shares_batch = query_offsets is None and key_offsets is None and pages is None
    return check_operands(q, k, v, shares_batch, is_transposed)


def _run(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    request: Request,
    sequences: Sequences,
    blocks: Sequence[Tensor],
    tensors: Sequence[Tensor],
    new: NewTokens | None,
) -> list[Tensor]:
    """Takes tensors that `are_ordinary`."""
    regions, scale, integers, floats, block_shape, options, sm_margin = request[:7]
    is_transposed, heads_first, has_lse = request[7:]
    heads, kv_heads, size, value_size = _check_operands(q, k, v, sequences, is_transposed)
    results = _allocate(q, value_size, is_transposed, heads_first, has_lse)
    inputs: list[Any] = [q, k, v]
    elements, page_size = NO_SEQUENCES, None
    if sequences is not WHOLE_SEQUENCES:
        inputs += [x for x in sequences if x is not None]
        elements = tuple([None if x is None else ELEMENTS[x.dtype] for x in sequences])
        # A single page is as long as a sequence can be, which is no part of a variant.
        if sequences.pages is not None and sequences.pages.shape[1] > 1:
            page_size = v.shape[1]
    inputs += (*blocks, *tensors, *integers, *floats)
    if has_scale := scale is not None and not _is_default_scale(float(scale), size):
        inputs.append(scale)
    program = _get_program(
        options,
        ELEMENTS[q.dtype],
        size,
        value_size,
        heads // kv_heads if heads else 1,
        is_transposed,
        has_scale,
        has_lse,
        elements,
        page_size,
        tuple(block_shape),
        len(blocks) // 2,
        tuple([(ELEMENTS[x.dtype], x.ndim) for x in tensors]) if tensors else (),
        len(integers),
        len(floats),
        regions,
        new and new.describe(),
    )
    if not heads:
        return results  # No group size fits, and there is nothing to compute.
    if new is None:
        program.run(inputs + results, sm_margin)
    else:
        program.run([*inputs, *new.list_tensors(), *results, k, v], sm_margin)
        torch.autograd.graph.increment_version((k, v))
    return results


def _run_op(*arguments: Any) -> list[Tensor]:
    """The op has three strings in place of the regions."""
    sequences, blocks, block_shape, tensors, integers, floats, scale = arguments[3:10]
    request = Request(
        Regions(*[lines.replace(_LINE_END, "\n") for lines in arguments[10:13]]),
        None if scale is None else float(scale),
        integers,
        [float(x) for x in floats],
        block_shape,
        *arguments[13:],
    )
    (q, k, v), sequences, blocks, tensors = (
        [None if x is None else x.resolve_neg() for x in group]
        for group in (arguments[:3], sequences, blocks, tensors)
    )
    return _run(q, k, v, request, Sequences(*sequences), blocks, tensors, None)


def _describe_results(q: Tensor, k: Tensor, v: Tensor, *others: Any) -> list[Tensor]:
    return _allocate(q, v.shape[-1], *others[-3:])


def _define_op(name: str, real: str, **settings: Any) -> Any:
    """`real` is the type of the floats. PyTorch 2.6 cannot infer the schema from annotations."""
    schema = (
        "(Tensor q, Tensor k, Tensor v, Tensor?[] sequences, Tensor[] blocks, "
        f"SymInt[] block_shape, Tensor[] tensors, SymInt[] integers, {real}[] floats, "
        f"{real}? scale, str score, str mask, str sink, str options, SymInt sm_margin, "
        "bool is_transposed, bool heads_first, bool has_lse) -> Tensor[]"
    )
    op = torch.library.custom_op(name, _run_op, mutates_args=(), schema=schema, **settings)
    op.register_fake(_describe_results)
    op.register_autograd(refuse_gradient)
    return op


_op = _define_op("fa3::attention", "float")
# torch.compile specializes on a float that an op takes, so a float that changes travels in a CPU
# tensor. The launch copies its value, which a CUDA graph would freeze.
_dynamic_op = (
    _define_op("fa3::dynamic_attention", "Tensor", tags=[torch.Tag.cudagraph_unsafe])
    if HAS_DYNAMIC_FLOATS
    else None
)


def _box(x: float) -> Tensor:
    # A product keeps `x` symbolic, unlike torch.tensor(x). Inductor would move rank 0 to the GPU.
    return (torch.ones((), dtype=torch.float64, device="cpu") * x).view(1)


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
    _check_operands(q, k, v, sequences, request.is_transposed)
    if new is not None:
        query_offsets, _, _, lengths, _, pages = sequences
        q, lengths = append(q, (k, v), new, lengths, pages, query_offsets)
        sequences = Sequences(*sequences[:3], lengths, *sequences[4:])

    op: Any = _op
    floats, scale = request.floats, None if request.scale is None else float(request.scale)
    can_box = is_compiling() and _dynamic_op is not None
    if can_box and any(is_symbolic(x) for x in (*floats, scale) if x is not None):
        op, floats = _dynamic_op, [_box(x) for x in floats]
        scale = None if scale is None else _box(scale)
    try:
        results: list[Tensor] = op(
            *(q, k, v, list(sequences), list(blocks), list(request.block_shape)),
            *(list(tensors), list(request.integers), list(floats), scale),
            *[lines.replace("\n", _LINE_END) for lines in request.regions],
            *request[5:],
        )
    except (NotImplementedError, TypeError) as error:
        others = [x for x in (*tensors, *blocks, *sequences) if x is not None]
        named = [("the query", q), ("the key", k), ("the value", v)]
        _blame_subclass(named + [("a mask, or another operand,", x) for x in others], error)
    return results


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
    return (_run if is_direct else _dispatch)(q, k, v, request, sequences, blocks, tensors, new)
