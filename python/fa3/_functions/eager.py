"""Autograd for calls that nothing watches. An op of the dispatcher takes 300 µs on the host."""

from typing import Any

import torch
from torch import Tensor

from .call import WHOLE_SEQUENCES, Request, Sequences, run
from .checks import are_ordinary
from .gradients import list_given, list_parameters, place_gradients
from .ops import call_op

_FIRST_BLOCKS = 3 + len(WHOLE_SEQUENCES)


def _split(operands: Any, blocks: int) -> tuple[Any, Sequences, Any, Any]:
    """Returns Q, K and V, the sequences, the lists of blocks, and the regions' tensors."""
    sequences, end = Sequences(*operands[3:_FIRST_BLOCKS]), _FIRST_BLOCKS + blocks
    return operands[:3], sequences, operands[_FIRST_BLOCKS:end], operands[end:]


class EagerAttention(torch.autograd.Function):  # type: ignore[misc]
    """Takes a request for the LSE, the number of lists of blocks, and what `_split` does."""

    @staticmethod
    def forward(ctx: Any, request: Request, count: int, *operands: Any) -> tuple[Tensor, ...]:
        (q, k, v), sequences, blocks, tensors = _split(operands, count)
        results = run(q, k, v, request, sequences, blocks, tensors)
        ctx.save_for_backward(*results[:2], *operands)
        ctx.set_materialize_grads(False)
        ctx.request, ctx.count = request, count
        return tuple(results)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        output, lse, *operands = ctx.saved_tensors
        (q, k, v), sequences, blocks, tensors = _split(operands, ctx.count)
        needs = _split(ctx.needs_input_grad[2:], ctx.count)[-1]
        parameters = list_parameters(ctx.request.regions, sequences, needs)
        given = list_given((output, lse), gradients)
        is_ordinary = are_ordinary([x for x in (*given, *operands) if x is not None])
        arguments = ctx.request, sequences, blocks, tensors
        if is_ordinary and not torch.autograd.profiler._is_profiler_enabled:
            found = run(q, k, v, *arguments, None, given, parameters)
        else:
            found = call_op((q, k, v), *arguments, given, parameters)
        others = [None] * (len(sequences) + len(blocks))
        return None, None, *found[:3], *others, *place_gradients(found[3:], parameters, len(needs))
