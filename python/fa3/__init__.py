"""Compiles attention, written in MLIR, for NVIDIA Hopper GPUs."""

from ._errors import CompileError, DeviceError
from ._function import Function, compile

__all__ = ["CompileError", "DeviceError", "Function", "compile"]
