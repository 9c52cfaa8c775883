"""Calls into the native library: the compiler, and the runtime's C interface."""

import ctypes
import json
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ._errors import DeviceError

_TYPES = {"f16": 0, "bf16": 1, "f32": 2, "i32": 3, "i64": 4, "index": 5}
_SCALARS: dict[str, Any] = {
    "f32": ctypes.c_float,
    "i32": ctypes.c_int32,
    "i64": ctypes.c_int64,
    "index": ctypes.c_int64,
}
_FIRST_DEVICE_STATUS = 4


class Argument(ctypes.Structure):
    """`Fa3Argument`."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int),
        ("rank", ctypes.c_int32),
        ("sizes", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    )

    @classmethod
    def tensor(
        cls, element: str, address: int, sizes: Sequence[int], strides: Sequence[int]
    ) -> "Argument":
        array = ctypes.c_int64 * len(sizes)
        return cls(address, _TYPES[element], len(sizes), array(*sizes), array(*strides))

    @classmethod
    def scalar(cls, element: str, value: float) -> "Argument":
        pointer = ctypes.pointer(_SCALARS[element](value))
        return cls(ctypes.cast(pointer, ctypes.c_void_p), _TYPES[element], 0)


_Receiver = ctypes.CFUNCTYPE(None, ctypes.c_char_p)
_pointer, _text, _size = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t

_library = ctypes.CDLL(str(Path(__file__).with_name("libfa3.so")))
_library.fa3PythonCompile.argtypes = (_text, _size, _text, _text, _Receiver)
_library.fa3KernelCreate.argtypes = (_text, _size, _pointer)
_library.fa3KernelDestroy.argtypes = (_pointer,)
_library.fa3KernelLaunch.argtypes = (_pointer, _pointer, _size, _pointer)
_library.fa3GetLastError.restype = _text


def _check(status: int) -> None:
    if status != 0:
        error = DeviceError if status >= _FIRST_DEVICE_STATUS else ValueError
        raise error(_library.fa3GetLastError().decode(errors="replace"))


def compile_to_plan(text: str, options: str, entry: str) -> dict[str, Any]:
    """Returns the `diagnostics` and, if compiling succeeded, the `function`."""
    source = text.encode()
    replies: list[bytes] = []
    _library.fa3PythonCompile(
        source, len(source), options.encode(), entry.encode(), _Receiver(replies.append)
    )
    reply: dict[str, Any] = json.loads(replies[0])
    return reply


class Kernel:
    """`Fa3Kernel`."""

    def __init__(self, package: bytes) -> None:
        self._handle = ctypes.c_void_p()
        _check(_library.fa3KernelCreate(package, len(package), ctypes.byref(self._handle)))
        self._destroy = weakref.finalize(self, _library.fa3KernelDestroy, self._handle)
        self._destroy.atexit = False

    def launch(self, arguments: Sequence[Argument], stream: int) -> None:
        array = (Argument * len(arguments))(*arguments)
        _check(_library.fa3KernelLaunch(self._handle, array, len(arguments), stream))
        # The GPU, or a CUDA graph, may need the code after this object is gone.
        self._destroy.detach()
