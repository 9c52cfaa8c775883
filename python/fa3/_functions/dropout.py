"""Dropout, as a `weight` region whose seed comes from PyTorch's generator."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .call import Request
from .checks import read_float
from .shards import is_context_parallel, is_distributed


def read_rate(name: str, x: Any, qkv: Sequence[Any]) -> float:
    rate = read_float(name, x)
    if not 0 <= rate <= 1:
        raise ValueError(f"{name} must be from 0 to 1, but is {x}")
    # Each rank would draw its own seed, and count positions from its own part.
    if rate and (is_context_parallel() or any([is_distributed(y) for y in qkv])):
        raise NotImplementedError(f"{name} must be 0 for DTensors and under context_parallel")
    return rate


def add_dropout(
    request: Request, tensors: Sequence[Tensor], rate: float, device: torch.device
) -> tuple[Request, list[Tensor]]:
    """Returns the request and the tensors that its regions read.

    The seed is drawn on the device and stays there, so a CUDA graph draws one at each replay.
    Autograd saves it like any tensor that a region reads.
    """
    seeds, number = f"t{len(tensors)}", len(request.floats)
    weight = f"""%zero = arith.constant 0 : index
%seed = tensor.extract %{seeds}[%zero] : !{seeds}
%factor = attn.dropout %f{number} seed %seed [%b, %h] at %i, %j
attn.yield %factor : f32"""
    regions = request.regions._replace(weight=weight)
    dropping = request._replace(regions=regions, floats=[*request.floats, rate])
    return dropping, [*tensors, torch.randint(2**62, (1,), device=device)]
