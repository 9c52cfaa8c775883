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
from .._tracing.modes import HAS_DYNAMIC_FLOATS, is_symbolic, is_traced, refuse_gradient
from .append import NewTokens
from .checks import PLAIN_TYPES, check_operands, check_tensor
from .traced_append import append
from .variant import Regions, Variant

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


def _list_given(sequences: Sequence[Tensor | None]) -> list[Tensor]:
    return [] if sequences is WHOLE_SEQUENCES else [x for x in sequences if x is not None]


def _allocate(
    q: Tensor, value_size: int, is_transposed: bool, heads_first: bool, has_lse: bool
) -> list[Tensor]:
    *batch, outer, inner, _ = q.shape
    if heads_first == is_transposed:
        output = q.new_empty(*batch, outer, inner, value_size)
    else:
        output = q.new_empty(*batch, inner, outer, value_size).transpose(-2, -3)
    if not has_lse:
        return [output]
    rows = (outer, inner) if is_transposed else (inner, outer)
    return [output, q.new_empty((*batch, *rows), dtype=torch.float32)]


@functools.cache
def _get_program(options: str, *fields: Any) -> Program:
    """Takes the fields of a `Variant`, which are quicker to hash than that is to make."""
    return Program(Source(Variant(*fields).text(), options, is_cached=True))


def _run(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    sequences: Sequence[Tensor | None],
    blocks: Sequence[Tensor],
    block_shape: Sequence[int],
    tensors: Sequence[Tensor],
    integers: Sequence[int],
    floats: Sequence[float | Tensor],
    scale: float | Tensor | None,
    regions: Regions,
    options: str,
    sm_margin: int,
    is_transposed: bool,
    heads_first: bool,
    has_lse: bool,
    new: NewTokens | None = None,
) -> list[Tensor]:
    q_shape, v_shape, dim = q.shape, v.shape, -3 if is_transposed else -2
    results = _allocate(q, v_shape[-1], is_transposed, heads_first, has_lse)
    scales = [] if scale is None else [float(scale)]
    if scales and c_float(scales[0]).value == c_float(q_shape[-1] ** -0.5).value:
        scales = []
    pages = sequences[-1]
    program = _get_program(
        options,
        ELEMENTS[q.dtype],
        q_shape[-1],
        v_shape[-1],
        q_shape[dim] // v_shape[dim] if q_shape[dim] else 1,
        is_transposed,
        bool(scales),
        has_lse,
        tuple([None if x is None else ELEMENTS[x.dtype] for x in sequences]),
        # A single page is as long as a sequence can be, which is no part of a variant.
        v_shape[1] if pages is not None and pages.shape[1] > 1 else None,
        tuple(block_shape),
        len(blocks) // 2,
        tuple([(ELEMENTS[x.dtype], x.dim()) for x in tensors]) if tensors else (),
        len(integers),
        len(floats),
        regions,
        new and new.describe(),
    )
    if not q_shape[dim]:
        return results  # No group size fits, and there is nothing to compute.

    inputs = [q, k, v, *_list_given(sequences), *blocks, *tensors]
    operands = [*_resolve_signs(inputs), *integers, *map(float, floats), *scales]
    if new is None:
        program.run(operands + results, sm_margin)
        return results
    caches = operands[1:3]
    program.run([*operands, *_resolve_signs(new.list_tensors()), *results, *caches], sm_margin)
    if caches[0] is not k or caches[1] is not v:
        k.copy_(caches[0])
        v.copy_(caches[1])
    torch.autograd.graph.increment_version((k, v))
    return results


def _resolve_signs(tensors: list[Tensor]) -> list[Tensor]:
    """A view can be negated by a flag, which its memory does not show."""
    return [x.resolve_neg() for x in tensors] if any(map(Tensor.is_neg, tensors)) else tensors


def _run_op(*arguments: Any) -> list[Tensor]:
    """The op has three strings in place of the regions."""
    regions = Regions(*[lines.replace(_LINE_END, "\n") for lines in arguments[10:13]])
    eager: tuple[Any, ...] = (*arguments[:10], regions, *arguments[13:])
    return _run(*eager)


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


def needs_dispatcher(tensors: Sequence[Tensor]) -> bool:
    """Whether something may be watching the call. If not, the op would only add host time."""
    if is_traced():
        return True
    for x in tensors:
        if type(x) not in PLAIN_TYPES or (x.requires_grad and torch.is_grad_enabled()):
            return True
    return bool(tensors[0].is_meta)


def _blame_subclass(named: list[tuple[str, Tensor]], error: Exception) -> NoReturn:
    """Names the tensor whose class did not pass the op on, if there is one."""
    for name, x in named:
        if type(x) not in PLAIN_TYPES:
            message = f"{name} is a {type(x).__name__}, which cannot run fa3's op"
            raise TypeError(f"{message}; pass a plain tensor") from error
    raise error


def attend(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    regions: Regions,
    scale: float | None,
    *,
    tensors: Sequence[Tensor] = (),
    integers: Sequence[int] = (),
    floats: Sequence[float] = (),
    sequences: Sequences = WHOLE_SEQUENCES,
    blocks: Sequence[Tensor] = (),
    block_shape: Sequence[int] = (),
    has_lse: bool = False,
    is_transposed: bool = False,
    heads_first: bool = False,
    sm_margin: int = 0,
    options: str = "",
    new: NewTokens | None = None,
) -> list[Tensor]:
    """Takes [batch, length, heads, head size], less the batch if the sequences have offsets.

    Tensors that are transposed have their heads before their length. Returns the output, which is
    laid out alike but whose memory may have its `heads_first`, and then any LSE. `new` tokens are
    first appended to `k` and `v`.
    """
    for x in tensors:
        check_tensor("a tensor that a score or a mask reads", x, q.device)
    query_offsets, _, key_offsets, _, _, pages = sequences
    shares_batch = query_offsets is None and key_offsets is None and pages is None
    check_operands(q, k, v, shares_batch, is_transposed)
    others = [*tensors, *blocks, *_list_given(sequences)]
    others += new.list_tensors() if new else ()
    settings = options, sm_margin, is_transposed, heads_first, has_lse
    if not needs_dispatcher((q, k, v, *others)) and (new is None or q.shape[-2]):
        operands = q, k, v, sequences, blocks, block_shape, tensors, integers, floats, scale
        arguments: tuple[Any, ...] = (*operands, regions, *settings, new)
        return _run(*arguments)

    if new is not None:
        q, lengths = append(q, (k, v), new, sequences.key_lengths, pages, query_offsets)
        sequences = Sequences(*sequences[:3], lengths, *sequences[4:])
    op: Any = _op
    scale = None if scale is None else float(scale)
    can_box = is_compiling() and _dynamic_op is not None
    if can_box and any(is_symbolic(x) for x in (*floats, scale) if x is not None):
        op, floats = _dynamic_op, [_box(x) for x in floats]
        scale = None if scale is None else _box(scale)
    try:
        results: list[Tensor] = op(
            *(q, k, v, list(sequences), list(blocks), list(block_shape)),
            *(list(tensors), list(integers), list(floats), scale),
            *[lines.replace("\n", _LINE_END) for lines in regions],
            *settings,
        )
    except (NotImplementedError, TypeError) as error:
        named = [("the query", q), ("the key", k), ("the value", v)]
        _blame_subclass(named + [("a mask, or another operand,", x) for x in others], error)
    return results
