"""MLIR text, and what the native compiler and interpreter make of it."""

import base64
import ctypes
import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from . import disk_cache, native
from .errors import CompileError
from .native import Reply, library
from .types import Type


class _Source(ctypes.Structure):
    _fields_ = (
        ("text", ctypes.c_char_p),
        ("size", ctypes.c_size_t),
        ("options", ctypes.c_char_p),
        ("entry", ctypes.c_char_p),
    )


class _HostArray(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("rank", ctypes.c_size_t),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
    )


_Deliverer = ctypes.CFUNCTYPE(None, ctypes.POINTER(_HostArray))


class Source(NamedTuple):
    """Each reply has the `diagnostics`, the `remarks` and a `result`."""

    text: str
    options: str = ""
    entry: str = ""
    is_cached: bool = False
    """Whether the compiler's replies are kept on disk."""

    def adding(self, options: str) -> "Source":
        """Returns this with more options, which override its own."""
        return self._replace(options=f"{self.options} {options}")

    def outline(self) -> Reply:
        """Compiles all but the kernels."""
        return self._compile("program", library.fa3PythonOutline)

    def compile_kernel(self, number: int) -> Reply:
        return self._compile(
            f"kernel {number}", library.fa3PythonCompileKernel, ctypes.c_size_t(number)
        )

    def read_image(self, number: int) -> bytes:
        return base64.b64decode(self.compile_kernel(number)["result"]["image"])

    def interpret_call(self, words: bytes, operands: Sequence[Any]) -> Reply:
        """Runs the program on the `operands`, which `words` describes."""
        call = ctypes.create_string_buffer(words)
        # An abandoned call may use the tensors after this one has returned.
        call.operands = operands  # type: ignore[attr-defined]
        return self._request(ValueError, library.fa3PythonInterpretCall, call)

    def interpret(
        self, arguments: Sequence[torch.Tensor], types: Sequence[Type]
    ) -> tuple[list[torch.Tensor], Reply]:
        """Runs any function on contiguous tensors, and gives results of those `types`."""
        arrays = (_HostArray * len(arguments))()
        for array, x in zip(arrays, arguments, strict=True):
            array.data, array.rank = x.data_ptr(), x.dim()
            array.shape = (ctypes.c_int64 * x.dim())(*x.shape)
        arrays.operands = arguments  # type: ignore[attr-defined]
        results: list[torch.Tensor] = []

        def deliver(pointer: Any) -> None:
            array, dtype = pointer[0], types[len(results)].dtype
            results.append(x := torch.empty(array.shape[: array.rank], dtype=dtype, device="cpu"))
            ctypes.memmove(x.data_ptr(), array.data, x.nbytes)

        reply = self._request(ValueError, library.fa3PythonInterpret, arrays, _Deliverer(deliver))
        return results, reply

    def _request(self, error: type[Exception], function: Callable[..., None], *rest: Any) -> Reply:
        text = self.text.encode()
        source = _Source(text, len(text), self.options.encode(), self.entry.encode())
        reply = native.request(function, ctypes.byref(source), *rest)
        if "result" not in reply:
            raise error(reply["diagnostics"].strip())
        return reply

    def _compile(self, kind: str, function: Callable[..., None], *rest: Any) -> Reply:
        def make() -> bytes:
            return json.dumps(self._request(CompileError, function, *rest)).encode()

        key = "\n".join([kind, native.read_build_id(), self.entry, self.options, self.text])
        reply: Reply = json.loads(disk_cache.fetch(key, make) if self.is_cached else make())
        return reply
