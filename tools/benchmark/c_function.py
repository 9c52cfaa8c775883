"""Runs a function through the C interface, as a program that links the runtime would."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

import fa3
import torch

_TYPES = {torch.float16: 0, torch.bfloat16: 1, torch.float32: 2, torch.int32: 3}
_library = ctypes.CDLL(str(Path(fa3.__file__).with_name("libfa3.so")))
_library.fa3GetLastError.restype = ctypes.c_char_p
_library.fa3ProgramGetKernel.restype = ctypes.c_void_p


class _Text(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("length", ctypes.c_size_t))


def _check(status: int) -> None:
    if status:
        raise RuntimeError(_library.fa3GetLastError().decode())


class CFunction:
    """Is compiled with no options, and unless it is given a workspace takes one from the pool."""

    def __init__(self, text: str) -> None:
        program = ctypes.c_void_p()
        texts = [_Text(x, len(x)) for x in (text.encode(), b"", b"")]
        _check(_library.fa3ProgramCreate(*texts, ctypes.byref(program)))
        self._kernel = ctypes.c_void_p(_library.fa3ProgramGetKernel(program))

    def __call__(
        self, operands: Sequence[torch.Tensor], workspace: torch.Tensor | None = None
    ) -> None:
        # An `Fa3Argument` is four words: the address, the type and rank, the sizes, the strides.
        numbers = [(ctypes.c_int64 * (2 * x.dim()))(*x.shape, *x.stride()) for x in operands]
        words: list[int] = []
        for x, sizes in zip(operands, map(ctypes.addressof, numbers), strict=True):
            words += x.data_ptr(), _TYPES[x.dtype] | x.dim() << 32, sizes, sizes + 8 * x.dim()
        arguments = (ctypes.c_int64 * len(words))(*words), ctypes.c_size_t(len(operands))
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        if workspace is None:
            _check(_library.fa3KernelLaunchPooled(self._kernel, *arguments, stream))
        else:
            memory = ctypes.c_void_p(workspace.data_ptr()), ctypes.c_size_t(workspace.nbytes)
            _check(_library.fa3KernelLaunch(self._kernel, *arguments, *memory, stream))
