"""Calls into the native library: the compiler, and the runtime's C interface."""

import ctypes
import json
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ._errors import DeviceError

_TYPES = {"f16": 0, "bf16": 1, "f32": 2, "i32": 3, "i64": 4, "index": 5, "i1": 6, "i8": 7, "i16": 8}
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


class Source(ctypes.Structure):
    """What to compile."""

    _fields_ = (
        ("text", ctypes.c_char_p),
        ("size", ctypes.c_size_t),
        ("options", ctypes.c_char_p),
        ("entry", ctypes.c_char_p),
    )

    @classmethod
    def of(cls, text: str, options: str = "", entry: str = "") -> "Source":
        encoded = text.encode()
        return cls(encoded, len(encoded), options.encode(), entry.encode())


class _HostArray(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("rank", ctypes.c_size_t),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
    )


_Deliverer = ctypes.CFUNCTYPE(None, ctypes.POINTER(_HostArray))
_Receiver = ctypes.CFUNCTYPE(None, ctypes.c_char_p)
_pointer, _text, _size = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t

_library = ctypes.CDLL(str(Path(__file__).with_name("libfa3.so")))
_library.fa3KernelCreate.argtypes = (_text, _size, _pointer)
_library.fa3KernelDestroy.argtypes = (_pointer,)
_library.fa3KernelGetWorkspaceSize.argtypes = (_pointer, _pointer, _size, _pointer)
_library.fa3KernelLaunch.argtypes = (_pointer, _pointer, _size, _pointer, _size, _pointer)
_library.fa3GetLastError.restype = _text


def _check(status: int) -> None:
    if status != 0:
        error = DeviceError if status >= _FIRST_DEVICE_STATUS else ValueError
        raise error(_library.fa3GetLastError().decode(errors="replace"))


def _request(function: Callable[..., None], source: Source, *arguments: Any) -> dict[str, Any]:
    """Returns the `diagnostics`, the `remarks` and, on success, a `result`."""
    replies: list[bytes] = []
    function(ctypes.byref(source), *arguments, _Receiver(replies.append))
    reply: dict[str, Any] = json.loads(replies[0])
    return reply


def compile_to_plan(source: Source) -> dict[str, Any]:
    return _request(_library.fa3PythonCompile, source)


def interpret(
    source: Source,
    arguments: Sequence[tuple[int, Sequence[int]]],
    deliver: Callable[[int, list[int]], None],
) -> dict[str, Any]:
    """Arguments and results are row-major arrays, each given by its address and shape."""
    arrays = [
        _HostArray(address, len(shape), (ctypes.c_int64 * len(shape))(*shape))
        for address, shape in arguments
    ]
    deliverer = _Deliverer(lambda array: deliver(array[0].data, array[0].shape[: array[0].rank]))
    return _request(
        _library.fa3PythonInterpret, source, (_HostArray * len(arrays))(*arrays), deliverer
    )


class Kernel:
    """`Fa3Kernel`."""

    def __init__(self, package: bytes) -> None:
        self._handle = ctypes.c_void_p()
        _check(_library.fa3KernelCreate(package, len(package), ctypes.byref(self._handle)))
        self._destroy = weakref.finalize(self, _library.fa3KernelDestroy, self._handle)
        self._destroy.atexit = False

    def launch(
        self, arguments: Sequence[Argument], stream: int, allocate: Callable[[int], int]
    ) -> None:
        """`allocate` returns the address of so many bytes of device memory."""
        array = (Argument * len(arguments))(*arguments)
        call, size = (self._handle, array, len(arguments)), _size()
        _check(_library.fa3KernelGetWorkspaceSize(*call, ctypes.byref(size)))
        workspace = allocate(size.value) if size.value else None
        _check(_library.fa3KernelLaunch(*call, workspace, size, stream))
        # The GPU, or a CUDA graph, may need the code after this object is gone.
        self._destroy.detach()
