"""Merges the attentions of the same queries over different keys."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from .._runtime import ahead
from .._runtime.program import Program
from .._runtime.source import Source
from .._runtime.types import ELEMENTS
from .._tracing.modes import refuse_transforms
from .checks import check_tensor
from .writer import FunctionWriter, write_clause, write_result_types


@functools.cache
def _get_program(element: str, size: int) -> Program:
    f = FunctionWriter("merge")
    inputs = f.take("parts", element, [None, None, size]), f.take("lses", "f32", [None, None])
    rows = f.find_size("parts", 1)
    outputs = {
        "output": f.make_empty("no_output", element, [rows, str(size)]),
        "lse": f.make_empty("no_lse", "f32", [rows]),
    }
    clauses = [write_clause("ins", *inputs), write_clause("outs", *outputs.values())]
    f.write_op("attn.merge", outputs, [*clauses, write_result_types(*outputs)])
    return Program(Source(f.finish(*outputs), is_cached=True))


def _allocate(parts: Tensor, lses: Tensor) -> list[Tensor]:
    return [parts.new_empty(parts.shape[1:]), lses.new_empty(lses.shape[1:])]


def _run(parts: Tensor, lses: Tensor) -> list[Tensor]:
    results = _allocate(parts, lses)
    program = _get_program(ELEMENTS[parts.dtype], parts.shape[-1])
    if ahead.collect(program, parts.device):
        return [x.zero_() for x in results]
    program.run([parts.resolve_neg(), lses.resolve_neg(), *results])
    return results


def _describe_results(parts: Tensor, lses: Tensor) -> list[Tensor]:
    return (_run if ahead.is_dry_run(parts) else _allocate)(parts, lses)


def _save(ctx: Any, inputs: tuple[Tensor, Tensor], output: list[Tensor]) -> None:
    ctx.save_for_backward(*inputs)


def _differentiate(ctx: Any, gradients: list[Tensor]) -> tuple[Tensor, Tensor]:
    """The output is a weighted mean, and the weights are a softmax of the LSEs."""
    (parts, lses), (d_output, d_lse) = ctx.saved_tensors, gradients
    is_empty = lses.isinf()
    lowest = torch.finfo(lses.dtype).min
    weights = lses.masked_fill(is_empty, lowest).softmax(0).masked_fill(is_empty, 0)
    d_weights = (parts.masked_fill(is_empty[..., None], 0) * d_output.float()).sum(-1)
    d_lses = weights * (d_weights - (weights * d_weights).sum(0) + d_lse)
    return (weights[..., None] * d_output).to(parts.dtype), d_lses


_op = torch.library.custom_op(
    "fa3::merge", _run, mutates_args=(), schema="(Tensor parts, Tensor lses) -> Tensor[]"
)
_op.register_fake(_describe_results)
_op.register_autograd(_differentiate, setup_context=_save)


def _stack(name: str, parts: Tensor | Sequence[Tensor]) -> Tensor:
    if isinstance(parts, Tensor) or not isinstance(parts, Iterable):
        check_tensor(name, parts)
        return parts
    parts = list(parts)
    if not parts:
        raise ValueError(f"{name} is empty, but there must be at least one part")
    for number, x in enumerate(parts):
        check_tensor(f"{name}[{number}]", x, parts[0].device if number else None)
        if x.shape != parts[0].shape:
            raise ValueError(
                f"{name}[{number}] is {list(x.shape)}, but {name}[0] is {list(parts[0].shape)}"
            )
    return torch.stack(parts)


def merge_attention(
    outputs: Tensor | Sequence[Tensor], lses: Tensor | Sequence[Tensor]
) -> tuple[Tensor, Tensor]:
    """Returns the output and the LSE over all keys, from those over each part of them.

    An output is [..., length, heads, head size] and its LSE [..., heads, length], as the other
    functions give them. Each argument is a list of those, or a stack, which saves a copy.
    A part whose LSE is infinite has no keys, and weighs nothing.
    """
    if not torch.compiler.is_compiling():
        refuse_transforms()
    parts, stacked = _stack("outputs", outputs), _stack("lses", lses)
    if parts.dtype not in (torch.float16, torch.bfloat16, torch.float32):
        raise TypeError(f"outputs must be float16, bfloat16 or float32, not {parts.dtype}")
    if parts.dim() < 4 or stacked.dim() < 3 or stacked.mT.shape != parts.shape[:-1]:
        raise ValueError(
            f"outputs stack to {list(parts.shape)} and lses to {list(stacked.shape)}, but must be "
            "[parts, ..., length, heads, head size] and [parts, ..., heads, length]"
        )
    if parts.shape[-1] == 0:
        raise ValueError("outputs must have a head size above 0")
    if stacked.dtype != torch.float32 or stacked.device != parts.device:
        raise TypeError(
            f"lses must be float32 on {parts.device}, not {stacked.dtype} on {stacked.device}"
        )
    output, lse = _op(parts.flatten(1, -2), stacked.mT.flatten(1))
    return output.view(parts.shape[1:]), lse.view(parts.shape[1:-1]).mT
