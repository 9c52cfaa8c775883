"""Context parallelism: PyTorch's ring attention moves the keys, and fa3 attends to each part."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .attention import attend, differentiate
from .call import Request
from .checks import PLAIN_TYPES
from .shards import is_context_parallel, is_distributed, is_in_ring

_LENGTH_DIM = 2


def needs_ring(q: Tensor) -> bool:
    """Whether this rank has only a part of the sequences."""
    if type(q) not in PLAIN_TYPES and is_distributed(q) and is_in_ring(q, _LENGTH_DIM):
        return True
    return is_context_parallel()


def _load_engine() -> Any:
    if torch.__version__ < "2.11":
        raise NotImplementedError("context parallel attention needs PyTorch 2.11 or later")
    from torch.distributed.tensor.experimental._context_parallel import _attention

    return _attention


class _RingAttention(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        ctx: Any, group: Any, make_request: Callable[[bool], Request], is_causal: bool, *qkv: Tensor
    ) -> Tensor:
        def attend_to_part(q: Tensor, k: Tensor, v: Tensor, is_causal: bool) -> list[Tensor]:
            return attend(q, k, v, make_request(is_causal)._replace(has_lse=True))

        ring = _load_engine()._templated_ring_attention
        output, lse = ring(group, _LENGTH_DIM, attend_to_part, *qkv, is_causal)
        ctx.settings = group, make_request, is_causal
        ctx.save_for_backward(*qkv, output, lse)
        return output

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        group, make_request, is_causal = ctx.settings

        def differentiate_part(is_causal: bool, **part: Tensor) -> list[Tensor]:
            qkv = part["query"], part["key"], part["value"]
            given = part["out"], part["logsumexp"], part["d_output"]
            return differentiate(qkv, given, make_request(is_causal))

        ring = _load_engine()._templated_ring_attention_backward
        operands = d_output, "d_output", *ctx.saved_tensors
        return None, None, None, *ring(group, _LENGTH_DIM, differentiate_part, *operands, is_causal)


@torch._disable_dynamo  # type: ignore[untyped-decorator]
def attend_in_ring(
    qkv: Sequence[Tensor], make_request: Callable[[bool], Request], is_causal: bool
) -> Tensor:
    """Takes [batch, heads, length, head size]. `make_request` is told whether a part is causal."""
    from torch.distributed.tensor import DTensor, Shard

    if not any(map(is_distributed, qkv)):
        wrapper = inspect.getclosurevars(functional.scaled_dot_product_attention)
        group = wrapper.nonlocals["device_mesh"].get_group()
        return _RingAttention.apply(group, make_request, is_causal, *qkv)
    placements = (Shard(_LENGTH_DIM),)
    if not all(is_distributed(x) and x.placements == placements for x in qkv):
        raise NotImplementedError(
            "context parallel attention takes DTensors that are sharded by their length alone"
        )
    mesh = qkv[0].device_mesh
    if any(x.shape[_LENGTH_DIM] % mesh.size() for x in qkv):
        raise ValueError(f"the lengths of the query and key must be multiples of {mesh.size()}")
    parts = [x.to_local() for x in qkv]
    output = _RingAttention.apply(mesh.get_group(), make_request, is_causal, *parts)
    return DTensor.from_local(output, mesh, placements)
