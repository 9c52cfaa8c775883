"""Runs a launch op on PyTorch tensors."""

import base64
from typing import Any

import torch

from ._native import Argument, Kernel
from ._plan import Plan, Step

_TMA_ALIGNMENT = 16


def _is_addressable(tensor: torch.Tensor) -> bool:
    """Whether TMA can read or write the tensor where it lies."""
    *outer, (last_size, last_stride) = zip(tensor.shape, tensor.stride(), strict=True)
    step = _TMA_ALIGNMENT // tensor.element_size()
    return (
        tensor.data_ptr() % _TMA_ALIGNMENT == 0
        and (last_stride == 1 or last_size <= 1)
        and all(stride % step == 0 or size <= 1 for size, stride in outer)
    )


def _allocate_like(tensor: torch.Tensor, device: torch.device, padded: bool) -> torch.Tensor:
    """Allocates a tensor. If its rows are `padded`, TMA can address it."""
    *outer, last = tensor.shape
    padding = -last % (_TMA_ALIGNMENT // tensor.element_size()) if padded else 0
    memory = torch.empty((*outer, last + padding), dtype=tensor.dtype, device=device)
    return memory[..., :last] if padding else memory


class Launch:
    def __init__(self, step: Step, plan: Plan) -> None:
        self._kernel = Kernel(base64.b64decode(step.attributes["package"]))
        self._types = [plan.types[value] for value in step.operands]
        self._num_inputs = len(step.operands) - len(step.results)
        self._tma_operands = set(step.attributes["recipe"]["tma_operands"])

    def __call__(self, device: torch.device, *operands: Any) -> list[torch.Tensor]:
        tensors = list(operands)
        for number, x in enumerate(operands):
            uses_tma = number in self._tma_operands
            if number >= self._num_inputs:
                # The op's outputs are values: the caller's tensors only give their shapes.
                tensors[number] = _allocate_like(x, device, uses_tma)
            elif uses_tma and not _is_addressable(x):
                tensors[number] = _allocate_like(x, device, padded=True).copy_(x)
        arguments = [
            Argument.scalar(type.element, x)
            if type.shape is None
            else Argument.tensor(type.element, x.data_ptr(), x.shape, x.stride())
            for type, x in zip(self._types, tensors, strict=True)
        ]
        workspaces: list[torch.Tensor] = []

        def allocate(size: int) -> int:
            workspaces.append(torch.empty(size, dtype=torch.uint8, device=device))
            return int(workspaces[-1].data_ptr())

        with torch.cuda.device(device):
            self._kernel.launch(arguments, torch.cuda.current_stream().cuda_stream, allocate)
        return tensors[self._num_inputs :]
