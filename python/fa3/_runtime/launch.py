"""Launches kernels on PyTorch tensors."""

import base64
import contextvars
import ctypes
from typing import Any, NamedTuple

import torch
from torch import _C

from . import timeline
from .native import Arguments, Kernel
from .plan import Plan, Step

_TMA_ALIGNMENT = 16


class Enqueued(NamedTuple):
    arguments: Arguments
    inputs: list[Any]
    outputs: list[torch.Tensor]


log: contextvars.ContextVar[list[Enqueued | None] | None] = contextvars.ContextVar(
    "log", default=None
)
"""If it is a list, gains each launch, and None for work that is no launch."""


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


def make_addressable(tensor: torch.Tensor) -> torch.Tensor:
    """Returns the tensor, or a copy that TMA can address and that repeats nothing."""
    if _is_addressable(tensor):
        return tensor
    distinct = tensor[tuple(slice(None if stride else 1) for stride in tensor.stride()[:-1])]
    copy = _allocate_like(distinct, tensor.device, padded=True).copy_(distinct)
    return copy.expand(tensor.shape)


def find_stream(device: int) -> Any:
    """Returns the current stream if it is of `device`, which has tensors, or else None."""
    # The public calls take microseconds, to start CUDA and to make an object of the stream.
    is_current = device == _C._cuda_getDevice()
    return _C._cuda_getCurrentRawStream(device) if is_current else None


def enqueue(kernel: Kernel, inputs: list[Any], outputs: list[torch.Tensor]) -> Any:
    """Launches on the current stream of the outputs' device, and returns any workspace."""
    stream = find_stream(outputs[0].get_device())
    if stream is None:
        with torch.cuda.device(outputs[0].device):
            return enqueue(kernel, inputs, outputs)
    arguments = kernel.pack(inputs + outputs)
    size = arguments.workspace_size.value
    workspace = outputs[0].new_empty(size, dtype=torch.uint8) if size else None
    arguments.launch(0 if workspace is None else workspace.data_ptr(), stream)
    if (launches := log.get()) is not None:
        launches.append(Enqueued(arguments, inputs, outputs))
    return workspace


class Launch:
    """Runs a launch op."""

    def __init__(self, step: Step, plan: Plan, sm_margin: int) -> None:
        types = [plan.types[value] for value in step.operands]
        self._kernel = Kernel(
            base64.b64decode(step.attributes["package"]),
            [(type.element, len(type.shape or ())) for type in types],
            sm_margin,
        )
        self._num_inputs = len(step.operands) - len(step.results)
        self._tma_operands = set(step.attributes["recipe"]["tma_operands"])
        self._recording = step.attributes.get("recording")

    def __call__(self, device: torch.device, *operands: Any) -> list[torch.Tensor]:
        tensors = list(operands)
        for number, x in enumerate(operands):
            uses_tma = number in self._tma_operands
            if number >= self._num_inputs:
                # The op's outputs are values: the caller's tensors only give their shapes.
                tensors[number] = _allocate_like(x, device, uses_tma)
            elif uses_tma:
                tensors[number] = make_addressable(x)
        inputs, outputs = tensors[: self._num_inputs], tensors[self._num_inputs :]
        enqueue(self._kernel, inputs, outputs)
        recorder = timeline.recorder.get()
        if recorder and self._recording and any(x.numel() for x in outputs):
            # The first launch was traced while it fetched its code.
            workspace = enqueue(self._kernel, inputs, outputs).cpu()
            stamps = base64.b64encode(ctypes.string_at(workspace.data_ptr(), len(workspace)))
            recorder.recordings.append(self._recording | {"stamps": stamps.decode()})
        return outputs
