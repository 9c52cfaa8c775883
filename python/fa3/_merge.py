"""Merges the attentions of the same queries over different keys."""

from collections.abc import Sequence

import torch
from torch import Tensor

from . import _kernels
from ._attention import ELEMENTS, refuse_gradient


def _write(element: str, size: int) -> str:
    return f"""!parts = tensor<?x?x{size}x{element}>
!lses = tensor<?x?xf32>
!output = tensor<?x{size}x{element}>
!lse = tensor<?xf32>

func.func @merge(%parts: !parts, %lses: !lses, %output: !output, %lse: !lse) -> (!output, !lse) {{
  %results:2 = attn.merge ins(%parts, %lses : !parts, !lses) outs(%output, %lse : !output, !lse)
      -> !output, !lse
  return %results#0, %results#1 : !output, !lse
}}
"""


def _allocate(parts: Tensor, lses: Tensor) -> list[Tensor]:
    return [parts.new_empty(parts.shape[1:]), lses.new_empty(lses.shape[1:])]


def _run(parts: Tensor, lses: Tensor) -> list[Tensor]:
    element, arguments = ELEMENTS[parts.dtype], [parts, lses, *_allocate(parts, lses)]
    results = _kernels.run(_write(element, parts.shape[-1]), "", arguments, [element, "f32"] * 2, 2)
    return [x.contiguous() for x in results]


_op = torch.library.custom_op(
    "fa3::merge", _run, mutates_args=(), schema="(Tensor parts, Tensor lses) -> Tensor[]"
)
_op.register_fake(_allocate)
_op.register_autograd(refuse_gradient)


def merge_attention(
    outputs: Tensor | Sequence[Tensor], lses: Tensor | Sequence[Tensor]
) -> tuple[Tensor, Tensor]:
    """Returns the output and the LSE over all keys, from those over each part of them.

    An output is [..., length, heads, head size] and its LSE [..., heads, length], as the other
    functions give them. Each argument is a list of those, or a stack, which saves a copy.
    """
    parts, stacked = [x if isinstance(x, Tensor) else torch.stack(list(x)) for x in (outputs, lses)]
    if parts.dtype not in (torch.float16, torch.bfloat16, torch.float32):
        raise TypeError(f"the outputs must be float16, bfloat16 or float32, not {parts.dtype}")
    if parts.dim() < 4 or stacked.dim() < 3 or stacked.mT.shape != parts.shape[:-1]:
        raise ValueError(
            f"outputs of shape {list(parts.shape[1:])} do not go with LSEs of shape "
            f"{list(stacked.shape[1:])}, or there are not as many"
        )
    if stacked.dtype != torch.float32 or stacked.device != parts.device:
        raise TypeError("the LSEs must be float32, and on the outputs' device")
    output, lse = _op(parts.flatten(1, -2), stacked.mT.flatten(1))
    return output.view(parts.shape[1:]), lse.view(parts.shape[1:-1]).mT
