"""The PyTorch op behind each of the package's attention functions."""

from collections.abc import Sequence
from ctypes import c_float
from typing import Any, NamedTuple, NoReturn

import torch
from torch import Tensor
from torch.compiler import is_compiling

from .._runtime import native, programs
from .._runtime.launch import enqueue, make_addressable
from .._runtime.ops import DTYPES
from .._tracing.modes import HAS_DYNAMIC_FLOATS, is_symbolic, is_traced, refuse_gradient
from .checks import PLAIN_TYPES, check_operands, check_tensor
from .variant import Regions, Variant

ELEMENTS = {dtype: name for name, dtype in DTYPES.items() if name != "index"}
_HEAD_ALIGNMENT = 8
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


def _allocate(
    q: Tensor, v: Tensor, heads_first: bool, has_lse: bool
) -> tuple[Tensor, Tensor | None]:
    *batch, length, heads, _ = q.shape
    if heads_first:
        output = q.new_empty((*batch, heads, length, v.shape[-1])).transpose(-2, -3)
    else:
        output = q.new_empty((*batch, length, heads, v.shape[-1]))
    return output, q.new_empty((*batch, heads, length), dtype=torch.float32) if has_lse else None


def _launch(kernel: native.Kernel, inputs: list[Any], outputs: list[Tensor]) -> None:
    try:
        enqueue(kernel, inputs, outputs)
    except native.UnaddressableError:
        # Rare, so the runtime's own check is the only one that most calls pay for.
        copies = [
            make_addressable(x) if isinstance(x, Tensor) and x.dim() > 1 else x for x in inputs
        ]
        enqueue(kernel, copies, outputs)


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
    score: str,
    mask: str,
    sink: str,
    options: str,
    has_lse: bool,
    heads_first: bool,
    sm_margin: int,
) -> list[Tensor]:
    output, lse = _allocate(q, v, heads_first, has_lse)
    results = outputs = [output] if lse is None else [output, lse]
    *_, heads, head_size = q.shape
    kv_heads = k.shape[-2]
    if heads != kv_heads:
        groups = (kv_heads, heads // kv_heads)
        q = q.unflatten(-2, groups)
        outputs = [x.unflatten(-2, groups) for x in results]
        blocks = [x.unflatten(1, groups) for x in blocks]
    default_scale = head_size**-0.5
    scale = default_scale if scale is None else float(scale)
    has_scale = c_float(scale).value != c_float(default_scale).value
    pages = sequences[-1]
    variant = Variant(
        ELEMENTS[q.dtype],
        head_size,
        v.shape[-1],
        heads != kv_heads,
        has_scale,
        has_lse,
        tuple([None if x is None else ELEMENTS[x.dtype] for x in sequences]),
        tuple(block_shape),
        len(blocks) // 2,
        tuple([(ELEMENTS[x.dtype], x.dim()) for x in tensors]),
        len(integers),
        len(floats),
        Regions(*[lines.replace(_LINE_END, "\n") for lines in (score, mask, sink)]),
        options,
        heads // kv_heads if heads != kv_heads and "pack-heads" in options else None,
        # A single page is as long as a sequence can be, which is no part of a variant.
        k.shape[1] if pages is not None and pages.shape[1] > 1 else None,
    )

    inputs: list[Any] = [q, k, v, *[x for x in sequences if x is not None], *blocks]
    # A view can be negated by a flag, which its memory does not show.
    inputs = [x.resolve_neg() if x.is_neg() else x for x in (*inputs, *tensors)]
    inputs += [*integers, *map(float, floats), *[scale] * has_scale]
    if q.is_cuda and "key-splits" not in options and not programs.is_watched():
        _launch(programs.get_kernel(variant, sm_margin), inputs, outputs)
        return results
    elements = [element for element, _ in variant.signature()]
    computed = programs.run(
        variant.text(), options, inputs + outputs, elements, len(outputs), sm_margin
    )
    computed = [x.reshape(like.shape) for x, like in zip(computed, results, strict=True)]
    return [
        x if x.is_contiguous() and like.is_contiguous() else like.copy_(x)
        for x, like in zip(computed, results, strict=True)
    ]


def _describe_results(q: Tensor, k: Tensor, v: Tensor, *others: Any) -> list[Tensor]:
    *_, has_lse, heads_first, _ = others
    return [x for x in _allocate(q, v, heads_first, has_lse) if x is not None]


def _define_op(name: str, real: str, **settings: Any) -> Any:
    """`real` is the type of the floats. PyTorch 2.6 cannot infer the schema from annotations."""
    schema = (
        "(Tensor q, Tensor k, Tensor v, Tensor?[] sequences, Tensor[] blocks, "
        f"SymInt[] block_shape, Tensor[] tensors, SymInt[] integers, {real}[] floats, "
        f"{real}? scale, str score, str mask, str sink, str options, bool has_lse, "
        "bool heads_first, SymInt sm_margin) -> Tensor[]"
    )
    op = torch.library.custom_op(name, _run, mutates_args=(), schema=schema, **settings)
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
    records = torch.is_grad_enabled()
    return any(
        type(x) not in PLAIN_TYPES or (records and x.requires_grad) or x.is_meta for x in tensors
    )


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
    heads_first: bool = False,
    sm_margin: int = 0,
    options: str = "",
) -> list[Tensor]:
    """Takes [batch, length, heads, head size], less the batch if the sequences have offsets.

    Returns the output, whose memory may have its `heads_first`, and then any LSE.
    """
    for x in tensors:
        check_tensor("a tensor that a score or a mask reads", x, q.device)
    is_batched = sequences.query_offsets is None and sequences.key_offsets is None
    check_operands(q, k, v, shares_batch=is_batched and sequences.pages is None)
    others = [*tensors, *blocks, *[x for x in sequences if x is not None]]
    value_size = v.shape[-1]
    is_padded = q.shape[-1] % _HEAD_ALIGNMENT != 0 or value_size % _HEAD_ALIGNMENT != 0
    if is_padded:
        scale = q.shape[-1] ** -0.5 if scale is None else scale
        q, k, v = [
            torch.nn.functional.pad(x, (0, -x.shape[-1] % _HEAD_ALIGNMENT)) for x in (q, k, v)
        ]
    score, mask, sink = [lines.replace("\n", _LINE_END) for lines in regions]
    op: Any = _op if needs_dispatcher((q, k, v, *others)) else _run
    scale = None if scale is None else float(scale)
    can_box = is_compiling() and _dynamic_op is not None
    if can_box and any(is_symbolic(x) for x in (*floats, scale) if x is not None):
        op, floats = _dynamic_op, [_box(x) for x in floats]
        scale = None if scale is None else _box(scale)
    try:
        results: list[Tensor] = op(
            *(q, k, v, list(sequences), list(blocks), list(block_shape)),
            *(list(tensors), list(integers), list(floats), scale),
            *(score, mask, sink, options, has_lse, heads_first, sm_margin),
        )
    except (NotImplementedError, TypeError) as error:
        named = [("the query", q), ("the key", k), ("the value", v)]
        _blame_subclass(named + [("a mask, or another operand,", x) for x in others], error)
    return [results[0][..., :value_size].contiguous(), *results[1:]] if is_padded else results
