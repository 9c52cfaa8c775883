"""Calls into the native library: the compiler, and the runtime's C interface."""

import ctypes
import functools
import json
import os
import struct
import threading
import warnings
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .errors import CompileError, DeviceError

MAX_INDEX = 2**30 - 1
"""No sequence is longer."""
_TYPES = ("f16", "bf16", "f32", "i32", "i64", "index", "i1", "i8", "i16", "f64")
"""In the order of `Fa3Type`."""
_SCALAR_FORMATS = {"f32": "f4x", "f64": "d", "i32": "i4x", "i64": "q", "index": "q"}
_ARGUMENT_FORMAT, _ARGUMENT_WORDS = "QiiQQ", 4
"""`Fa3Argument`."""
_DIRECTORY = Path(__file__).parents[1]

_Result = TypeVar("_Result")


class UnaddressableError(ValueError):
    """TMA cannot read or write a tensor where it lies."""


_ERRORS = {2: UnaddressableError, 4: DeviceError, 5: DeviceError, 6: CompileError}


class _String(ctypes.Structure):
    """`MlirStringRef`."""

    _fields_ = (("data", ctypes.c_char_p), ("length", ctypes.c_size_t))

    def read(self) -> bytes:
        return ctypes.string_at(ctypes.c_void_p.from_buffer(self), self.length)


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

    def adding(self, options: str) -> "Source":
        """Returns this with more options, which override its own."""
        return Source(self.text, self.size, self.options + b" " + options.encode(), self.entry)


class _HostArray(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("rank", ctypes.c_size_t),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
    )


_Deliverer = ctypes.CFUNCTYPE(None, ctypes.POINTER(_HostArray))
_Receiver = ctypes.CFUNCTYPE(None, ctypes.c_char_p)
_pointer, _text, _size = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t

_library = ctypes.CDLL(str(_DIRECTORY / "libfa3.so"))
_library.fa3KernelCreate.argtypes = (_text, _size, _pointer)
_library.fa3KernelDestroy.argtypes = (_pointer,)
_library.fa3KernelGetWorkspaceSize.argtypes = (_pointer, _pointer, _size, _pointer)
_library.fa3GetLastError.restype = _text
_library.fa3ProgramCreate.argtypes = (_String, _String, _String, _pointer)
_library.fa3ProgramGetPackage.restype = _library.fa3ProgramGetWarnings.restype = _String


def _check(status: int) -> None:
    if status != 0:
        raise _ERRORS.get(status, ValueError)(_library.fa3GetLastError().decode(errors="replace"))


@functools.cache
def read_build_id() -> str:
    """Returns a hash of the library, which the build has left beside it."""
    return (_DIRECTORY / "libfa3.sha256").read_text()


def _call_interruptibly(function: Callable[[], _Result]) -> _Result:
    """Lets Ctrl-C end the wait for native code, which would otherwise have to return first.

    Python handles signals only in the main thread, and between bytecodes. An abandoned call runs
    to its end in the background.
    """
    if threading.current_thread() is not threading.main_thread():
        return function()
    outcome: Future[_Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name="fa3 compiler", daemon=True).start()
    return outcome.result()


def compile_package(text: str, options: str) -> bytes:
    """Compiles a function that is one launch."""

    def compile() -> tuple[bytes, bytes]:
        program = _pointer()
        strings = [_String(x, len(x)) for x in (text.encode(), b"", options.encode())]
        _check(_library.fa3ProgramCreate(*strings, ctypes.byref(program)))
        try:
            package = _library.fa3ProgramGetPackage(program, ctypes.c_ssize_t(0))
            return package.read(), _library.fa3ProgramGetWarnings(program).read()
        finally:
            _library.fa3ProgramDestroy(program)

    package, message = _call_interruptibly(compile)
    if message:
        warnings.warn(message.decode(errors="replace"), stacklevel=2)
    return package


def _request(function: Callable[..., None], source: Source, *arguments: Any) -> dict[str, Any]:
    """Returns the `diagnostics`, the `remarks` and, on success, a `result`."""
    replies: list[bytes] = []
    _call_interruptibly(
        lambda: function(ctypes.byref(source), *arguments, _Receiver(replies.append))
    )
    reply: dict[str, Any] = json.loads(replies[0])
    return reply


def compile_to_plan(source: Source) -> dict[str, Any]:
    return _request(_library.fa3PythonCompile, source)


def interpret(
    source: Source,
    arguments: Sequence[Any],
    deliver: Callable[[int, list[int]], None],
) -> dict[str, Any]:
    """Takes contiguous tensors. Each result is delivered as an address and a shape."""
    arrays = (_HostArray * len(arguments))(
        *[
            _HostArray(x.data_ptr(), x.dim(), (ctypes.c_int64 * x.dim())(*x.shape))
            for x in arguments
        ]
    )
    # An abandoned call may read the tensors after this one has returned.
    arrays.tensors = arguments  # type: ignore[attr-defined]
    deliverer = _Deliverer(lambda array: deliver(array[0].data, array[0].shape[: array[0].rank]))
    return _request(_library.fa3PythonInterpret, source, arrays, deliverer)


def write_timeline(name: str, recordings: list[dict[str, Any]]) -> dict[str, Any]:
    """Returns an `error`, or the `text` for a file called `name` and `warnings`."""
    replies: list[bytes] = []
    request = os.fsencode(name), json.dumps(recordings).encode()
    _library.fa3PythonWriteTimeline(*request, _Receiver(replies.append))
    reply: dict[str, Any] = json.loads(replies[0])
    return reply


class Kernel:
    """`Fa3Kernel`. `signature` has the element type and the rank of each operand."""

    def __init__(
        self, package: bytes, signature: Sequence[tuple[str, int]], sm_margin: int = 0
    ) -> None:
        self._handle = ctypes.c_void_p()
        _check(_library.fa3KernelCreate(package, len(package), ctypes.byref(self._handle)))
        self._destroy = weakref.finalize(self, _library.fa3KernelDestroy, self._handle)
        self._destroy.atexit = False
        _check(_library.fa3KernelSetMargin(self._handle, sm_margin))
        self._workspace_size: int | None = None

        # One buffer holds the arguments, and after them the numbers that they point to.
        format, self._operands = "=" + _ARGUMENT_FORMAT * len(signature), []
        for element, rank in signature:
            self._operands.append((_TYPES.index(element), rank, struct.calcsize(format)))
            format += f"{2 * rank}q" if rank else _SCALAR_FORMATS[element]
        self._struct = struct.Struct(format)
        self._buffer = ctypes.c_int64 * (self._struct.size // 8)

    def pack(self, operands: Sequence[Any]) -> "Arguments":
        """Takes tensors and numbers."""
        buffer = self._buffer()
        base = ctypes.addressof(buffer)
        arguments: list[int] = []
        numbers: list[Any] = []
        for x, (type, rank, offset) in zip(operands, self._operands, strict=True):
            place = base + offset
            if rank:
                arguments += (x.data_ptr(), type, rank, place, place + 8 * rank)
                numbers += x.shape
                numbers += x.stride()
            else:
                arguments += (place, type, 0, 0, 0)
                numbers.append(x)
        self._struct.pack_into(buffer, 0, *arguments, *numbers)

        if self._workspace_size is None:
            # This compiler's kernels need the same for any arguments.
            needed = _size()
            call = self._handle, base, len(operands), ctypes.byref(needed)
            _check(_library.fa3KernelGetWorkspaceSize(*call))
            self._workspace_size = needed.value
            # The GPU, or a CUDA graph, may need the code after this object is gone.
            self._destroy.detach()
        return Arguments(self._handle, buffer, _size(len(operands)), _size(self._workspace_size))


Move = tuple[int, int, int]
"""The number of an operand, which of a list of addresses it lies after this time, and how far."""


class Arguments(NamedTuple):
    """A kernel with its `Fa3Argument`s."""

    kernel: ctypes.c_void_p
    words: "ctypes.Array[ctypes.c_int64]"
    length: ctypes.c_size_t
    workspace_size: ctypes.c_size_t

    def launch(
        self, workspace: int, stream: int, moves: Sequence[Move] = (), bases: Sequence[int] = ()
    ) -> None:
        kernel, words, length, size = self
        # The copy points to the sizes and strides of the original, which threads share.
        words = type(words).from_buffer_copy(words)
        for operand, base, offset in moves:
            words[_ARGUMENT_WORDS * operand] = bases[base] + offset
        # Conversion by `argtypes` takes longer than the runtime does.
        if status := _library.fa3KernelLaunch(
            kernel, words, length, _pointer(workspace), size, _pointer(stream)
        ):
            _check(status)
