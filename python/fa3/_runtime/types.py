"""The types of a compiled function's arguments and results, and PyTorch's for them."""

from typing import NamedTuple

import torch

DTYPES = {
    "f8E4M3FN": torch.float8_e4m3fn,
    "f8E5M2": torch.float8_e5m2,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i1": torch.bool,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
    "index": torch.int64,
}
BYTE_FLOATS = (torch.float8_e4m3fn, torch.float8_e5m2)
ELEMENTS = {dtype: name for name, dtype in DTYPES.items() if name != "index"}


class Type(NamedTuple):
    element: str
    shape: list[int | None] | None = None
    """None for a scalar. A size of None is dynamic."""

    @property
    def dtype(self) -> torch.dtype:
        return DTYPES[self.element]

    def __str__(self) -> str:
        if self.shape is None:
            return self.element
        sizes = "".join(f"{'?' if size is None else size}x" for size in self.shape)
        return f"tensor<{sizes}{self.element}>"
