"""Builds the lines of a region. They are plain strings, which torch.compile can follow."""

import math
import traceback
from pathlib import Path
from typing import Any, NoReturn

import torch
from torch import Tensor

from ._attention import MAX_INDEX
from ._errors import CompileError

# The type that each is read as, and how that becomes the type that it is computed in.
_READS = {
    torch.bool: ("i1", "", "i1"),
    torch.uint8: ("i8", "arith.extui", "i32"),
    torch.int8: ("i8", "arith.extsi", "i32"),
    torch.int16: ("i16", "arith.extsi", "i32"),
    torch.int32: ("i32", "", "i32"),
    torch.int64: ("i64", "", "i64"),
    torch.float16: ("f16", "arith.extf", "f32"),
    torch.bfloat16: ("bf16", "arith.extf", "f32"),
    torch.float32: ("f32", "", "f32"),
}


def format_float(value: float) -> str:
    if math.isfinite(value):
        return f"{value:.17e}"
    return "0x7FC00000" if math.isnan(value) else "0x7F800000" if value > 0 else "0xFF800000"


def refuse(what: str) -> NoReturn:
    """Raises an error that names the line of the user's function."""
    libraries = (str(Path(__file__).parent), str(Path(torch.__file__).parent))
    frames = [x for x in traceback.extract_stack() if not x.filename.startswith(libraries)]
    frame = frames[-1]
    raise CompileError(f"{frame.filename}:{frame.lineno}: fa3 cannot trace {what}\n  {frame.line}")


class Captures:
    """What the regions of one attention take as arguments."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.tensors: list[Tensor] = []
        self.integers: list[int] = []
        self.needs_host = False
        """Whether PyTorch computed something, which may depend on a tensor's data."""


class Value:
    """A scalar in a region: an i1, an index, an i32, an i64 or an f32."""

    def __init__(self, name: str, type: str, is_natural: bool = False) -> None:
        self.name, self.type = name, type
        self.is_natural = is_natural and type != "f32"
        """Whether it is an integer that is known not to be negative."""


class Slice:
    """A tensor of which only the first dimensions are indexed so far."""

    def __init__(self, region: "Region", tensor: Tensor, indices: list[Any]) -> None:
        self._region, self._tensor, self._indices = region, tensor, indices

    def __getitem__(self, more: Any) -> "Value | Slice":
        indices = [*self._indices, *(more if isinstance(more, tuple) else (more,))]
        if len(indices) > self._tensor.dim():
            refuse(f"{len(indices)} indices into a tensor of shape {list(self._tensor.shape)}")
        if len(indices) < self._tensor.dim():
            return Slice(self._region, self._tensor, indices)
        return self._region.read(self._tensor, indices)


class Region:
    def __init__(self, captures: Captures) -> None:
        self.captures = captures
        self.lines: list[str] = []

    def emit(self, text: str, type: str, is_natural: bool = False) -> Value:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return Value(name, type, is_natural)

    def constant(self, value: float, type: str) -> Value:
        if type == "i1":
            return self.emit(f"arith.constant {'true' if value else 'false'}", type)
        text = format_float(value) if type == "f32" else f"{value}"
        return self.emit(f"arith.constant {text} : {type}", type, value >= 0)

    def lift(self, x: Any) -> Value:
        """Integers become arguments, as they are often lengths, and floats constants."""
        if isinstance(x, Value):
            return x
        if isinstance(x, Tensor):
            if x.numel() != 1:
                refuse(f"a tensor of shape {list(x.shape)} as a number; index it")
            return self.read(x.reshape(1), [0])
        if isinstance(x, (bool, float)):
            return self.constant(x, "i1" if isinstance(x, bool) else "f32")
        if isinstance(x, Slice):
            refuse("a tensor with too few indices")
        if not isinstance(x, (int, torch.SymInt)):
            refuse(f"a value of type {type(x).__name__}")
        if x == 0 or not -MAX_INDEX <= x <= MAX_INDEX:
            return self.constant(int(x), "index" if x == 0 else "i64")
        self.captures.integers.append(x)
        argument = f"%n{len(self.captures.integers) - 1}"
        # A launch has only the arguments that some op uses.
        zero = self.constant(0, "index")
        return self.emit(f"arith.addi {argument}, {zero.name} : index", "index", x > 0)

    def convert(self, x: Any, type: str) -> Value:
        if isinstance(x, int) and type in ("f32", "i1"):
            return self.constant(float(x), type)
        return self._convert(self.lift(x), type)

    def _convert(self, x: Value, type: str) -> Value:
        if x.type == type:
            return x
        if type == "i1":
            test = "cmpf une" if x.type == "f32" else "cmpi ne"
            zero = self.constant(0, x.type)
            return self.emit(f"arith.{test}, {x.name}, {zero.name} : {x.type}", type)
        if (x.type, type) in (("index", "f32"), ("f32", "index"), ("i1", "index")):
            return self.convert(self.convert(x, "i32"), type)
        if "index" in (x.type, type):
            op = "index_cast"
        elif type == "f32":
            op = "uitofp" if x.type == "i1" else "sitofp"
        else:
            op = {"f32": "fptosi", "i1": "extui", "i32": "extsi", "i64": "trunci"}[x.type]
        return self.emit(f"arith.{op} {x.name} : {x.type} to {type}", type, x.is_natural)

    def read(self, tensor: Tensor, indices: list[Any]) -> Value:
        if tensor.dtype == torch.float64:
            tensor = tensor.float()
        if tensor.dtype not in _READS:
            refuse(f"a tensor of {tensor.dtype}")
        names = [self._place(index, tensor.shape[dim]).name for dim, index in enumerate(indices)]
        stored, widening, type = _READS[tensor.dtype]
        argument = f"t{len(self.captures.tensors)}"
        tensor = tensor.view(torch.int8) if tensor.dtype == torch.uint8 else tensor
        self.captures.tensors.append(tensor.to(self.captures.device))
        value = self.emit(f"tensor.extract %{argument}[{', '.join(names)}] : !{argument}", stored)
        return (
            self.emit(f"{widening} {value.name} : {stored} to {type}", type) if widening else value
        )

    def _place(self, index: Any, size: int) -> Value:
        """Returns the position that `index` names, which if it is negative counts from the end."""
        index = self.lift(index)
        if index.type in ("i1", "f32"):
            refuse("an index that is not an integer")
        place = self.convert(index, "index")
        if place.is_natural:
            return place
        zero, length = self.constant(0, "index"), self.lift(size)
        negative = self.emit(f"arith.cmpi slt, {place.name}, {zero.name} : index", "i1")
        wrapped = self.emit(f"arith.addi {place.name}, {length.name} : index", "index")
        return self.emit(
            f"arith.select {negative.name}, {wrapped.name}, {place.name} : index", "index"
        )

    def finish(self, result: Any, type: str) -> str:
        last = self.convert(result, type)
        return "\n".join([*self.lines, f"attn.yield {last.name} : {type}"])
