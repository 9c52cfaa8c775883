"""Turns what traced functions capture into kernel arguments, within CUDA's 4 KB of parameters."""

import torch
from torch import Tensor

from .location import refuse
from .modes import is_symbolic, is_traced

_MAX_BYTES = 2304
"""What Q, K, V, the results, a block mask and their tensor maps leave of the 4 KB."""
_SCALAR_BYTES, _POINTER_BYTES, _DIMENSION_BYTES = 4, 8, 12

_MAX_UNSHARED_INTEGERS = 32
"""Later integers share an argument if equal. Were that so from the first, a window that happened
to equal an offset in one call would compile another kernel."""
_MAX_INTEGERS = 320
"""Later integers are constants."""
_MAX_UNSTACKED_NUMBERS = 16
"""Later tensors of rank 0 are stacked into one argument for each type."""


def is_static(x: float) -> bool:
    """Whether `x` is a plain number, as opposed to a symbol that stands for many."""
    return not isinstance(x, (torch.SymInt, torch.SymFloat)) and not is_symbolic(x)


class Captures:
    """The arguments %t0..., %n0... and %f0... of the regions of one attention."""

    def __init__(self, device: torch.device, trained: Tensor | None = None) -> None:
        self.device = device
        self.trained = trained
        """The query, the key or a tensor that was read, if one of them needs a gradient."""
        self.integers: list[int] = []
        self.floats: list[float] = []
        self.stand_ins: list[Tensor] = []
        """Under Dynamo, those of all regions so far, none of which may be captured."""
        self._tensors: list[Tensor] = []
        self._bytes = 0
        self._integer_names: dict[int, str] = {}
        self._places: dict[Tensor, tuple[int, int]] = {}
        """Each tensor's argument, and for a number its position there."""
        self._numbers = 0
        self._stacks: dict[torch.dtype, tuple[int, list[Tensor]]] = {}

    def _reserve(self, size: int) -> None:
        self._bytes += size
        if self._bytes > _MAX_BYTES:
            refuse(
                f"{len(self._tensors)} tensors and {len(self.integers) + len(self.floats)} "
                "numbers, which overfill the 4 KB of a kernel's parameters; stack them into "
                "fewer tensors"
            )

    def takes_integer(self, x: int) -> bool:
        """If not, the static integer `x` has to be a constant."""
        return len(self.integers) < _MAX_INTEGERS or x in self._integer_names

    def add_integer(self, x: int) -> str:
        can_share = len(self.integers) >= _MAX_UNSHARED_INTEGERS and is_static(x)
        if can_share and x in self._integer_names:
            return self._integer_names[x]
        name = f"%n{len(self.integers)}"
        self.integers.append(x)
        self._reserve(_SCALAR_BYTES)
        if can_share:
            self._integer_names[x] = name
        return name

    def add_float(self, x: float) -> str:
        self.floats.append(x)
        self._reserve(_SCALAR_BYTES)
        return f"%f{len(self.floats) - 1}"

    def _move(self, tensor: Tensor) -> Tensor:
        if tensor.dtype == torch.uint8:
            tensor = tensor.view(torch.int8)  # MLIR's integers are signless.
        return tensor if tensor.device == self.device else tensor.to(self.device)

    def _append(self, tensor: Tensor) -> int:
        self._tensors.append(tensor)
        if self.trained is None and tensor.requires_grad:
            self.trained = tensor
        self._reserve(_POINTER_BYTES + _DIMENSION_BYTES * tensor.dim())
        return len(self._tensors) - 1

    def add_tensor(self, tensor: Tensor) -> int:
        """Returns the number of the argument, which all reads of `tensor` share."""
        place = self._places.get(tensor)
        if place is None:
            place = self._places[tensor] = self._append(self._move(tensor)), 0
        return place[0]

    def _can_fill_from(self, number: Tensor) -> bool:
        """A copy of `torch.tensor(0.0)` to the GPU would synchronize, which a CUDA graph cannot."""
        is_plain = type(number) is Tensor and not number.requires_grad and not is_traced()
        return is_plain and number.is_cpu and self.device.type == "cuda"

    def add_number(self, tensor: Tensor) -> tuple[int, int]:
        """Returns a vector argument that holds `tensor`, which has rank 0, and the position."""
        if tensor in self._places:
            return self._places[tensor]
        if self._can_fill_from(tensor):
            vector = self._move(tensor.new_full((1,), tensor.item(), device=self.device))
        else:
            vector = self._move(tensor.reshape(1))
        self._numbers += 1
        if self._numbers <= _MAX_UNSTACKED_NUMBERS:
            self._places[tensor] = self._append(vector), 0
        else:
            if vector.dtype not in self._stacks:
                self._stacks[vector.dtype] = self._append(vector), []
            argument, stack = self._stacks[vector.dtype]
            self._places[tensor] = argument, len(stack)
            stack.append(vector)
        return self._places[tensor]

    def holds(self, tensor: Tensor) -> bool:
        return tensor in self._places

    def list_sources(self) -> list[Tensor]:
        """Returns the tensors that were read, as the function gave them."""
        return list(self._places)

    def list_tensors(self) -> list[Tensor]:
        tensors = list(self._tensors)
        for argument, stack in self._stacks.values():
            tensors[argument] = torch.cat(stack)
        return tensors
