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


def _allocate_like(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Allocates a tensor, with its rows padded if TMA needs that."""
    *outer, last = tensor.shape
    padding = -last % (_TMA_ALIGNMENT // 2) if tensor.element_size() == 2 else 0
    memory = torch.empty((*outer, last + padding), dtype=tensor.dtype, device=device)
    return memory[..., :last] if padding else memory


class Launch:
    def __init__(self, step: Step, plan: Plan) -> None:
        self._kernel = Kernel(base64.b64decode(step.attributes["package"]))
        self._types = [plan.types[value] for value in step.operands]
        self._num_inputs = len(step.operands) - len(step.results)

    def __call__(self, device: torch.device, *operands: Any) -> list[torch.Tensor]:
        inputs = [
            _allocate_like(x, device).copy_(x)
            if isinstance(x, torch.Tensor) and not _is_addressable(x)
            else x
            for x in operands[: self._num_inputs]
        ]
        # The op's outputs are values: the caller's tensors only give their shapes.
        outputs = [_allocate_like(x, device) for x in operands[self._num_inputs :]]
        arguments = [
            Argument.scalar(type.element, x)
            if type.shape is None
            else Argument.tensor(type.element, x.data_ptr(), x.shape, x.stride())
            for type, x in zip(self._types, inputs + outputs, strict=True)
        ]
        with torch.cuda.device(device):
            self._kernel.launch(arguments, torch.cuda.current_stream().cuda_stream)
        return outputs
