"""Runs a compiled function on PyTorch's tensors, as one native call.

The runtime checks the sizes, chooses the kernels, and copies what TMA cannot address. It comes back
for two things, before it has written anything: a kernel that no call has taken yet, and more
workspace than the last call needed.
"""

import base64
import ctypes
import json
import struct
import warnings
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import _C, Tensor

from . import kernel_info, native, timeline
from .errors import CompileError
from .native import Reply, library
from .source import Source
from .types import Type

_HEADER = "=QQQqqQ"
"""`CallHeader` in native/Words.h."""
_POOLED = -1
"""In place of a workspace's size."""
_MOST_SPARE_BYTES = 2**26
"""A call that needs more workspace is long enough to plan twice, so none is set aside for it."""


def _make_layout(types: Sequence[Type]) -> struct.Struct:
    scalars = {False: "q", True: "d"}
    formats = [
        scalars[x.dtype.is_floating_point] if x.shape is None else f"Q{2 * len(x.shape)}q"
        for x in types
    ]
    return struct.Struct(_HEADER + "".join(formats))


def _list_words(operands: Sequence[Any]) -> list[Any]:
    words: list[Any] = []
    for x in operands:
        if type(x) is Tensor or isinstance(x, Tensor):
            words.append(x.data_ptr())
            words += x.shape
            words += x.stride()
        else:
            words.append(x)
    return words


def _warn(reply: Reply) -> None:
    if message := reply["diagnostics"].strip():
        warnings.warn(message, stacklevel=2)


class Program:
    """Operands are tensors and numbers: the function's arguments, and then its results."""

    def __init__(self, source: Source) -> None:
        reply = source.outline()
        _warn(reply)
        result = reply["result"]
        self.source = source
        self.arguments = [Type(*x) for x in result["arguments"]]
        self.results = [Type(*x) for x in result["results"]]
        self.remarks: str = reply["remarks"]
        self.obstacle: str = result.get("obstacle", "").strip()
        """Why no GPU can run the function, or an empty string."""
        self.kernel_count: int = result.get("kernel_count", 0)
        self._layout = _make_layout(self.arguments + self.results)
        self._missing: list[int] = result.get("missing", [])
        self._spare_bytes = _POOLED if result.get("reads_elements") else 0
        self._handle = 0
        if not self.obstacle:
            package, handle = base64.b64decode(result["package"]), ctypes.c_void_p()
            size = ctypes.c_size_t(len(package))
            native.check(library.fa3KernelCreate(package, size, ctypes.byref(handle)))
            self._handle = handle.value or 0
            self._destroy = weakref.finalize(self, library.fa3KernelDestroy, handle)
            self._destroy.atexit = False

    def compile_general_kernels(self) -> None:
        """Compiles those that serve all sizes, which have the errors and remarks of them all."""
        self.remarks += "".join(self._supply(number)["remarks"] for number in self._missing)

    def prepare(self, number: int, devices: Iterable[int]) -> None:
        """Compiles a kernel, and has the driver assemble it for each of these GPUs."""
        self._supply(number)
        for device in devices:
            # This gives the thread the device's context, which a pool's thread lacks.
            torch.cuda.set_device(device)
            torch.cuda.current_stream().query()
            handle = ctypes.c_void_p(self._handle)
            native.check(library.fa3PythonLoad(handle, ctypes.c_size_t(number)))

    def infer_shapes(self, arguments: Sequence[Any], device: int) -> list[list[int]]:
        """Returns the shape of each result."""
        if self.obstacle:
            raise CompileError(self.obstacle)
        ranks = [len(x.shape or ()) for x in self.results]
        sizes = (ctypes.c_int64 * sum(ranks))()
        with torch.cuda.device(device):
            header = self._handle, _C._cuda_getCurrentRawStream(device), 0, _POOLED, 0
            words = _make_layout(self.arguments).pack(
                *header, len(arguments), *_list_words(arguments)
            )
            while (outcome := library.fa3PythonInferSizes(words, sizes)) < 0:
                self._recover(outcome)
        remaining = iter(sizes)
        return [[next(remaining) for _ in range(rank)] for rank in ranks]

    def run(self, operands: Sequence[Any], margin: int = 0) -> None:
        """Runs where its first operand, a tensor, lies. Tells whoever is recording."""
        device, recorder = operands[0].get_device(), timeline.recorder.get()
        records = kernel_info.records.get()
        if device >= 0 and not recorder and not records:
            self.launch(operands, device, margin)
            return
        program = Program(self.source.adding(recorder.options)) if recorder else self
        if device >= 0:
            result = program.observe(operands, device, margin)
        else:
            words = self._layout.pack(0, 0, 0, 0, 0, len(operands), *_list_words(operands))
            result = program.source.interpret_call(words, operands)["result"]
        if recorder:
            recorder.recordings.extend(result["recordings"])
        for record in records:
            record.append(kernel_info.KernelInfo(self.source, result["kernels"]))

    def launch(
        self,
        operands: Sequence[Any],
        device: int,
        margin: int = 0,
        call: Callable[[bytes], int] = library.fa3PythonLaunch,
    ) -> None:
        """Enqueues the call on the device's current stream."""
        # The public calls take microseconds, to start CUDA and to make an object of the stream.
        if device != _C._cuda_getDevice():
            with torch.cuda.device(device):
                return self.launch(operands, device, margin, call)
        stream, words = _C._cuda_getCurrentRawStream(device), _list_words(operands)
        size = self._spare_bytes
        while True:
            workspace = torch.empty(size, dtype=torch.uint8, device=device) if size > 0 else None
            address = 0 if workspace is None else workspace.data_ptr()
            outcome = call(
                self._layout.pack(
                    self._handle, stream, address, size, margin, len(operands), *words
                )
            )
            if outcome < 0:
                self._recover(outcome)
            elif size == _POOLED:
                return None
            elif outcome > size:
                size = outcome
            else:
                # Lengths that grow at each call then seldom need a second try.
                fits = 0 < outcome <= _MOST_SPARE_BYTES
                self._spare_bytes = 1 << outcome.bit_length() if fits else 0
                return None

    def observe(self, operands: Sequence[Any], device: int, margin: int = 0) -> Reply:
        """Launches, and returns the `kernels` taken, their `recordings`, and any `scalars`."""
        # The GPU, or a CUDA graph, may need the code after this object is gone.
        self._destroy.detach()
        replies: list[bytes] = []
        receiver = native.Receiver(replies.append)
        self.launch(operands, device, margin, lambda x: library.fa3PythonObserve(x, receiver))
        reply: Reply = json.loads(replies[0])
        return reply

    def _recover(self, outcome: int) -> None:
        if outcome > native.MISSING_KERNEL:
            native.check(-outcome)
        self._supply(native.MISSING_KERNEL - outcome)

    def _supply(self, number: int) -> Reply:
        reply = self.source.compile_kernel(number)
        _warn(reply)
        package = base64.b64decode(reply["result"]["package"])
        native.check(
            library.fa3PythonSupply(
                *(ctypes.c_void_p(self._handle), ctypes.c_size_t(number)),
                *(package, ctypes.c_size_t(len(package))),
            )
        )
        return reply
