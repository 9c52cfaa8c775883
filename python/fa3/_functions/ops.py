"""The attention and its backward pass as ops of PyTorch's dispatcher."""

from collections.abc import Sequence
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch.compiler import is_compiling
from torch.utils.flop_counter import register_flop_formula

from .._tracing.modes import HAS_DYNAMIC_FLOATS, is_symbolic
from .._tracing.region import CUSTOM_GRADIENT
from .call import Request, Sequences, allocate, run
from .flops import count_backward, count_forward
from .model_arguments import ADVICE
from .variant import Regions

_LINE_END = ";"
"""In the ops' strings. Inductor copies those into comments, which a real one would end."""
_SCHEMA = (
    "Tensor q, Tensor k, Tensor v, Tensor?[] sequences, Tensor[] blocks, SymInt[] block_shape, "
    "Tensor[] tensors, SymInt[] integers, {real}[] floats, {real}? scale, str score, str mask, "
    "str sink, str weight, str options, SymInt sm_margin, bool is_transposed, bool heads_first, "
    "bool has_lse"
)
"""PyTorch 2.6 cannot infer it from annotations. A backward op takes one more list before these."""
_SEQUENCES, _TENSORS, _SCORE = 3, 6, 10
"""The positions of those arguments."""


def _run_backward(backward: Sequence[Tensor], *arguments: Any) -> list[Tensor]:
    sequences, blocks, block_shape, tensors, integers, floats, scale = arguments[3:10]
    request = Request(
        Regions(*[lines.replace(_LINE_END, "\n") for lines in arguments[10:14]]),
        None if scale is None else float(scale),
        integers,
        [float(x) for x in floats],
        block_shape,
        *arguments[14:],
    )
    (q, k, v), sequences, blocks, tensors, backward = (
        [None if x is None else x.resolve_neg() for x in group]
        for group in (arguments[:3], sequences, blocks, tensors, backward)
    )
    return run(q, k, v, request, Sequences(*sequences), blocks, tensors, None, backward)


def _run_forward(*arguments: Any) -> list[Tensor]:
    return _run_backward((), *arguments)


def _describe_results(q: Tensor, k: Tensor, v: Tensor, *others: Any) -> list[Tensor]:
    return allocate(q, v.shape[-1], *others[-3:])


def _describe_gradients(backward: Sequence[Tensor], *arguments: Any) -> list[Tensor]:
    return [torch.empty_like(x) for x in arguments[:3]]


def _refuse_second_derivative(*_: Any) -> NoReturn:
    raise NotImplementedError("fa3 has no second derivatives")


def _save(ctx: Any, inputs: tuple[Any, ...], output: list[Tensor]) -> None:
    """Saves every tensor as autograd wants, so that it notices one that has changed."""
    lists = [x if isinstance(x, list) else [x] for x in (output, *inputs)]
    ctx.save_for_backward(*[x for group in lists for x in group if isinstance(x, Tensor)])
    ctx.lists = [[... if isinstance(x, Tensor) else x for x in group] for group in lists]
    ctx.is_list = [isinstance(x, list) for x in (output, *inputs)]
    ctx.set_materialize_grads(False)


def _restore(ctx: Any) -> list[Any]:
    """Returns the results, and then the arguments."""
    saved = iter(ctx.saved_tensors)
    lists = [[next(saved) if x is ... else x for x in group] for group in ctx.lists]
    return [x if is_list else x[0] for x, is_list in zip(lists, ctx.is_list, strict=True)]


def _define_ops(name: str, real: str, **settings: Any) -> Any:
    """`real` is the type of the floats. Returns the forward and the backward op."""
    arguments = _SCHEMA.format(real=real)
    forward, backward = [
        torch.library.custom_op(f"fa3::{op}", function, mutates_args=(), schema=schema, **settings)
        for op, function, schema in (
            (name, _run_forward, f"({arguments}) -> Tensor[]"),
            (f"{name}_backward", _run_backward, f"(Tensor[] backward, {arguments}) -> Tensor[]"),
        )
    ]

    def differentiate(ctx: Any, gradients: list[Tensor | None]) -> tuple[Any, ...]:
        results, *inputs = _restore(ctx)
        if any(ctx.needs_input_grad[_TENSORS]):
            raise NotImplementedError(
                "fa3 has no gradient for a mask, a bias, a sink or another tensor that a score "
                f"reads; freeze or detach the whole tensor, or in Transformers {ADVICE}"
            )
        if CUSTOM_GRADIENT in inputs[_SCORE]:
            raise NotImplementedError(
                "fa3 cannot follow the backward of a torch.autograd.Function in a score; write it "
                "with detach(), as in `x + (x.round() - x).detach()`"
            )
        if Sequences(*inputs[_SEQUENCES]).pages is not None:
            raise NotImplementedError("fa3 has no gradients with a page_table or cache_batch_idx")
        if len(results) == 1:  # A graph that was traced without gradients kept no LSE.
            with torch.no_grad():
                results = forward(*inputs[:-1], True)
        first = torch.zeros_like(results[0]) if gradients[0] is None else gradients[0]
        given = [first, *[x for x in gradients[1:] if x is not None]]
        others = [[None] * len(x) if isinstance(x, list) else None for x in ctx.needs_input_grad]
        return (*backward([*results, *given], *inputs), *others[3:])

    forward.register_fake(_describe_results)
    forward.register_autograd(differentiate, setup_context=_save)
    backward.register_fake(_describe_gradients)
    backward.register_autograd(_refuse_second_derivative)
    register_flop_formula(getattr(torch.ops.fa3, name), get_raw=True)(count_forward)
    register_flop_formula(getattr(torch.ops.fa3, f"{name}_backward"), get_raw=True)(count_backward)
    return forward, backward


_ops = _define_ops("attention", "float")
# torch.compile specializes on a float that an op takes, so a float that changes travels in a CPU
# tensor. The launch copies its value, which a CUDA graph would freeze.
_dynamic_ops = (
    _define_ops("dynamic_attention", "Tensor", tags=[torch.Tag.cudagraph_unsafe])
    if HAS_DYNAMIC_FLOATS
    else None
)


def _box(x: float) -> Tensor:
    # A product keeps `x` symbolic, unlike torch.tensor(x). Inductor would move rank 0 to the GPU.
    return (torch.ones((), dtype=torch.float64, device="cpu") * x).view(1)


def call_op(
    qkv: Sequence[Tensor],
    request: Request,
    sequences: Sequences,
    blocks: Sequence[Tensor],
    tensors: Sequence[Tensor],
    backward: Sequence[Tensor] = (),
) -> list[Tensor]:
    """Takes and returns what `run` does."""
    ops: Any = _ops
    floats, scale = request.floats, None if request.scale is None else float(request.scale)
    can_box = is_compiling() and _dynamic_ops is not None
    if can_box and any(is_symbolic(x) for x in (*floats, scale) if x is not None):
        ops, floats = _dynamic_ops, [_box(x) for x in floats]
        scale = None if scale is None else _box(scale)
    needs_lse = torch.is_grad_enabled() and any([x.requires_grad for x in qkv])
    arguments = (
        *(*qkv, list(sequences), list(blocks), list(request.block_shape)),
        *(list(tensors), list(request.integers), list(floats), scale),
        *[lines.replace("\n", _LINE_END) for lines in request.regions],
        *request[5:-1],
        request.has_lse or needs_lse,
    )
    results: list[Tensor] = ops[1](list(backward), *arguments) if backward else ops[0](*arguments)
    return results if backward or request.has_lse else results[:1]
