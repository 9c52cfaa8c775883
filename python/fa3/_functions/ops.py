"""The attention and its backward pass as ops of PyTorch's dispatcher."""

from collections.abc import Sequence
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch.compiler import is_compiling
from torch.utils.flop_counter import register_flop_formula

from .._runtime import ahead
from .._tracing.modes import HAS_DYNAMIC_FLOATS, is_symbolic
from .call import Request, Sequences, allocate, allocate_gradients, run
from .flops import count_backward, count_forward
from .gradients import list_given, list_parameters, place_gradients
from .variant import Regions

_LINE_END = ";"
"""In the ops' strings. Inductor copies those into comments, which a real one would end."""
_SCHEMA = (
    "Tensor q, Tensor k, Tensor v, Tensor?[] sequences, Tensor[] blocks, SymInt[] block_shape, "
    "Tensor[] tensors, SymInt[] integers, {real}[] floats, {real}? scale, str score, str mask, "
    "str sink, str weight, str options, SymInt sm_margin, bool is_transposed, int length_place, "
    "bool has_lse, bool has_max"
)
"""PyTorch 2.6 cannot infer it from annotations. A backward op takes two more lists before these."""
_SEQUENCES, _TENSORS, _REGIONS = 3, 6, slice(10, 14)
"""The positions of those arguments."""


def _run_backward(
    backward: Sequence[Tensor], parameters: Sequence[int], *arguments: Any
) -> list[Tensor]:
    sequences, blocks, block_shape, tensors, integers, floats, scale = arguments[3:10]
    request = Request(
        Regions(*[lines.replace(_LINE_END, "\n") for lines in arguments[_REGIONS]]),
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
    return run(q, k, v, request, Sequences(*sequences), blocks, tensors, None, backward, parameters)


def _run_forward(*arguments: Any) -> list[Tensor]:
    return _run_backward((), (), *arguments)


def _describe_results(q: Tensor, k: Tensor, v: Tensor, *others: Any) -> list[Tensor]:
    if ahead.is_dry_run(q):
        return _run_forward(q, k, v, *others)
    return allocate((q, k, v), *others[-4:])


def _describe_gradients(given: Any, parameters: Sequence[int], *arguments: Any) -> list[Tensor]:
    if ahead.is_dry_run(arguments[0]):
        return _run_backward(given, parameters, *arguments)
    return allocate_gradients(arguments[:3], [arguments[_TENSORS][x] for x in parameters])


def _refuse_second_derivative(*_: Any) -> NoReturn:
    raise NotImplementedError("fa3 has no second derivatives")


def _save(ctx: Any, inputs: tuple[Any, ...], output: list[Tensor]) -> None:
    """Saves every tensor as autograd wants, so that it notices one that has changed."""
    lists = [x if isinstance(x, list) else [x] for x in (output[:2], *inputs)]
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
            (
                f"{name}_backward",
                _run_backward,
                f"(Tensor[] backward, int[] parameters, {arguments}) -> Tensor[]",
            ),
        )
    ]

    def differentiate(ctx: Any, gradients: list[Tensor | None]) -> tuple[Any, ...]:
        results, *inputs = _restore(ctx)
        needs = ctx.needs_input_grad
        parameters = list_parameters(
            Regions(*inputs[_REGIONS]), Sequences(*inputs[_SEQUENCES]), needs[_TENSORS]
        )
        if len(results) == 1:  # A graph that was traced without gradients kept no LSE.
            with torch.no_grad():
                results = forward(*inputs[:-2], True, False)
        found = backward(list_given(results, gradients), parameters, *inputs)
        placed: list[Any] = [[None] * len(x) if isinstance(x, list) else None for x in needs]
        placed[_TENSORS] = place_gradients(found[3:], parameters, len(needs[_TENSORS]))
        return (*found[:3], *placed[3:])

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
    parameters: Sequence[int] = (),
) -> list[Tensor]:
    """Takes and returns what `run` does."""
    ops: Any = _ops
    floats, scale = request.floats, None if request.scale is None else float(request.scale)
    can_box = is_compiling() and _dynamic_ops is not None
    if can_box and any(is_symbolic(x) for x in (*floats, scale) if x is not None):
        ops, floats = _dynamic_ops, [_box(x) for x in floats]
        scale = None if scale is None else _box(scale)
    needs_lse = torch.is_grad_enabled() and any([x.requires_grad for x in (*qkv, *tensors)])
    arguments = (
        *(*qkv, list(sequences), list(blocks), list(request.block_shape)),
        *(list(tensors), list(request.integers), list(floats), scale),
        *[lines.replace("\n", _LINE_END) for lines in request.regions],
        *request[5:-2],
        request.has_lse or needs_lse,
        request.has_max,
    )
    given = (list(backward), list(parameters)) if backward else ()
    results: list[Tensor] = ops[1 if backward else 0](*given, *arguments)
    return results if backward or request.has_lse else results[:1]
