"""Runs a function on CPU tensors, through the interpreter."""

import ctypes
from typing import Any

import torch

from . import native, timeline
from .ops import DTYPES


def run_on_cpu(
    source: native.Source, arguments: list[Any], elements: list[str], result_elements: list[str]
) -> list[torch.Tensor]:
    """Takes the element type of each argument and of each result."""
    tensors = [
        torch.as_tensor(value, dtype=DTYPES[element], device="cpu").contiguous()
        for element, value in zip(elements, arguments, strict=True)
    ]
    for number, x in enumerate(tensors):
        if x.numel() and not x.data_ptr():
            raise ValueError(f"argument {number} has no memory; it only stands for a tensor")
    results: list[torch.Tensor] = []

    def deliver(address: int, shape: list[int]) -> None:
        result = torch.empty(shape, dtype=DTYPES[result_elements[len(results)]], device="cpu")
        ctypes.memmove(result.data_ptr(), address, result.numel() * result.element_size())
        results.append(result)

    reply = native.interpret(source, tensors, deliver)
    if "result" not in reply:
        raise ValueError(reply["diagnostics"].strip())
    if recorder := timeline.recorder.get():
        recorder.recordings.extend(reply["result"])
    return results
