"""Runs a function on CPU tensors, through the interpreter."""

import ctypes
from typing import Any

import torch

from . import _native
from ._ops import DTYPES
from ._plan import Plan


def run_on_cpu(source: _native.Source, plan: Plan, arguments: list[Any]) -> list[Any]:
    tensors = [
        torch.as_tensor(value, dtype=DTYPES[plan.types[number].element]).contiguous()
        for number, value in zip(plan.arguments, arguments, strict=True)
    ]
    results: list[Any] = []

    def deliver(address: int, shape: list[int]) -> None:
        type = plan.result_types[len(results)]
        result = torch.empty(shape, dtype=DTYPES[type.element], device="cpu")
        ctypes.memmove(result.data_ptr(), address, result.numel() * result.element_size())
        results.append(result.item() if type.shape is None else result)

    reply = _native.interpret(source, [(x.data_ptr(), x.shape) for x in tensors], deliver)
    if "result" not in reply:
        raise ValueError(reply["diagnostics"].strip())
    return results
