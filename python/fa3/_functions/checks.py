"""Checks of the mistakes that the host can see. Each error names the user's argument."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.compiler import is_compiling
from torch.nn import Parameter

from .._runtime import ahead
from .._runtime.types import BYTE_FLOATS
from .._tracing.modes import is_traced, refuse_transforms

MAX_HEAD_SIZE = 576
MAX_VALUE_SIZE = 512
"""Also that of Q and K where they have gradients."""
PLAIN_TYPES = (Tensor, Parameter)
_HALVES = (torch.float16, torch.bfloat16)
_INTEGERS = (torch.int32, torch.int64)
_LARGEST_FLOAT = torch.finfo(torch.float32).max
_IMMUTABLE_TYPES = frozenset([type(None), bool, int, float, torch.dtype])

_Result = TypeVar("_Result")


def _redefines_functions(kind: type) -> bool:
    if kind.__name__ == "DTensor":  # It does not, but Dynamo cannot tell for one made in its graph.
        return False
    hook = next(x for x in kind.__mro__ if "__torch_function__" in vars(x))
    is_disabled = vars(hook)["__torch_function__"] is torch._C._disabled_torch_function_impl
    return hook is not Tensor and not is_disabled


def check_tensor(name: str, x: Any, device: torch.device | None = None) -> None:
    """Checks that `x` is a strided tensor that means what its elements say.

    A subclass with a `__torch_function__` may mean anything, as a `CausalBias` does. One with only
    a `__torch_dispatch__` is handed the op, and so decides for itself.
    """
    is_plain = type(x) in PLAIN_TYPES
    if not is_plain and not isinstance(x, Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(x).__name__}")
    if x.is_nested:
        raise TypeError(
            f"{name} is a nested tensor; only scaled_dot_product_attention and flash_attn_func "
            "take those, as a query, key and value that are all jagged"
        )
    if not is_plain and _redefines_functions(type(x)):
        raise TypeError(
            f"{name} is a {type(x).__name__}, which redefines PyTorch's functions; if its elements "
            "are all that counts, pass it .as_subclass(torch.Tensor)"
        )
    if x.layout != torch.strided:
        raise TypeError(f"{name} has the layout {x.layout}; pass it .to_dense()")
    if device is not None and x.device != device:
        raise ValueError(f"{name} must be on {device} like the other tensors, but is on {x.device}")
    if not is_plain or is_compiling():
        return
    try:
        has_memory = x.data_ptr() or not x.numel() or x.is_meta
    except RuntimeError:
        has_memory = False
    if not has_memory:
        refuse_transforms()
        raise ValueError(f"{name} has no memory; it only stands for a tensor")


def are_ordinary(tensors: Sequence[Any], may_train: bool = False) -> bool:
    """Whether the runtime can take these as they are, and nothing is watching the call.

    Ordinary tensors pass `check_tensor`, share a device, need no gradient unless they `may_train`,
    and have in memory what they mean: a view can also be negated by a flag. Other calls go through
    PyTorch's dispatcher.
    """
    if is_traced() or type(first := tensors[0]) not in PLAIN_TYPES:
        return False
    device, has_gradients = first.device, not may_train and torch.is_grad_enabled()
    try:
        for x in tensors:
            if type(x) not in PLAIN_TYPES or x.device != device or x.is_nested or x.is_neg():
                return False
            if has_gradients and x.requires_grad:
                return False
            if not x.data_ptr() and x.numel() and not (x.is_meta and ahead.is_dry_run(x)):
                return False
    except RuntimeError:  # A sparse tensor has no address.
        return False
    return bool(first.is_cuda or first.is_cpu or (first.is_meta and ahead.is_dry_run(first)))


def check_tensors(required: dict[str, Any], optional: dict[str, Any] | None = None) -> bool:
    """Checks each tensor, and that all are on one device. Returns whether they `are_ordinary`."""
    tensors = list(required.values())
    if optional:
        tensors += [x for x in optional.values() if x is not None]
    if are_ordinary(tensors):
        return True
    device = None
    for name, x in (*required.items(), *(optional or {}).items()):
        if x is not None or name in required:
            check_tensor(name, x, device)
            device = x.device
    return False


def check_integers(name: str, x: Tensor | None, *shape: int | None) -> None:
    """Checks an optional tensor of lengths, offsets or indices. Its later sizes are None."""
    if x is None:
        return
    if x.dtype not in _INTEGERS or x.ndim != len(shape):
        raise TypeError(
            f"{name} must be int32 or int64, of rank {len(shape)}, but is {x.dtype} of shape "
            f"{list(x.shape)}"
        )
    if shape[0] is not None and shape[0] != x.shape[0]:
        raise ValueError(
            f"{name} is {list(x.shape)}, but the batch size, which q or cu_seqlens_q gives, "
            f"calls for {shape[0]} along its first dimension"
        )


def count_sequences(name: str, x: Tensor, offsets_name: str, offsets: Tensor | None) -> int:
    """Returns the batch size of `x`, which is packed if it has `offsets`, and checks both."""
    shape: tuple[int, ...] = x.shape
    if offsets is None and len(shape) == 4:
        return shape[0]
    check_integers(offsets_name, offsets, None)
    if offsets is None or len(shape) != 3:
        wanted = "4 dimensions" if offsets is None else f"3 dimensions to go with {offsets_name}"
        raise ValueError(f"{name} must have {wanted}, but is {list(x.shape)}")
    if offsets.shape[0] == 0:
        raise ValueError(f"{offsets_name} is empty, but must have one entry more than the batch")
    batch: int = offsets.shape[0] - 1
    return batch


def get_wide_type(q: Tensor, k: Tensor, v: Tensor) -> torch.dtype:
    """Returns the output's type."""
    for x in (q, k, v):
        if x.dtype not in BYTE_FLOATS:
            return x.dtype
    return torch.bfloat16


def check_differentiable(*qkv: Tensor) -> None:
    if any([x.dtype in BYTE_FLOATS for x in qkv]):
        raise NotImplementedError("attention on 8-bit floats has no gradients; train in 16 bits")
    if (size := qkv[0].shape[-1]) > MAX_VALUE_SIZE:
        raise NotImplementedError(
            f"gradients take head sizes up to {MAX_VALUE_SIZE}, but that of the query, with any "
            f"qv, is {size}"
        )


def check_operands(
    q: Tensor, k: Tensor, v: Tensor, shares_batch: bool, is_transposed: bool = False
) -> tuple[int, int, int, int]:
    """Checks tensors of [..., length, heads, head size], or transposed ones, against each other.

    Only `q` may lack its batch where the others have one. Returns the heads of `q` and `k`, and
    the head sizes of `q` and `v`.
    """
    dtype = q.dtype
    if dtype not in _HALVES or k.dtype is not dtype or v.dtype is not dtype:
        wide = get_wide_type(q, k, v)
        if wide not in _HALVES or any([x.dtype not in (wide, *BYTE_FLOATS) for x in (q, k, v)]):
            raise TypeError(
                "the query, key and value must be all float16 or all bfloat16, but for any that "
                f"are 8-bit floats; they are {dtype}, {k.dtype} and {v.dtype}, so convert them"
            )
    q_shape, k_shape, v_shape, dim = q.shape, k.shape, v.shape, -3 if is_transposed else -2
    heads, kv_heads, size, value_size = q_shape[dim], k_shape[dim], q_shape[-1], v_shape[-1]
    if (
        (shares_batch and q_shape[0] != k_shape[0])
        or k_shape[0] != v_shape[0]
        or k_shape[1] != v_shape[1]
        or k_shape[-2] != v_shape[-2]
    ):
        problem = "the batch sizes, and the lengths and heads of the key and value, must agree"
    elif size != k_shape[-1]:
        problem = "the query and key must have one head size"
    elif heads != kv_heads and (kv_heads == 0 or heads % kv_heads != 0):
        problem = "the query's heads must be a multiple of the key's"
    elif not (0 < size <= MAX_HEAD_SIZE and 0 < value_size <= MAX_VALUE_SIZE):
        problem = f"head sizes go from 1 to {MAX_HEAD_SIZE}, and the value's to {MAX_VALUE_SIZE}"
    else:
        return heads, kv_heads, size, value_size
    middle = "heads, length" if is_transposed else "length, heads"
    raise ValueError(
        f"{problem}, but as [..., {middle}, head size] the query is {list(q_shape)}, "
        f"the key {list(k_shape)} and the value {list(v_shape)}"
    )


def cache_on_numbers(function: Callable[..., _Result]) -> Callable[..., _Result]:
    """Caches a function of settings. A tensor in a number's place may change, and is read anew."""
    cached = functools.lru_cache(1024, typed=True)(function)

    def call(*settings: Any) -> _Result:
        if is_compiling() or not _IMMUTABLE_TYPES.issuperset(map(type, settings)):
            return function(*settings)
        return cached(*settings)

    return call


def check_flags(**flags: Any) -> None:
    """Catches, above all, a positional argument that has slipped into a flag's place."""
    for name, x in flags.items():
        if type(x) is bool or x is None or isinstance(x, torch.SymBool):
            continue
        if (isinstance(x, Tensor) and x.numel() != 1) or x not in (0, 1):
            raise TypeError(f"{name} must be True or False, not {x!r}")


def check_mods(score_mod: Any, mask_mod: Any) -> None:
    for name, mod in (("score_mod", score_mod), ("mask_mod", mask_mod)):
        if mod is not None and not callable(mod):
            raise TypeError(f"{name} must be a function, not a {type(mod).__name__}")


def read_integer(name: str, x: Any, least: int | None = 0) -> int:
    """Takes anything that can index a list. What torch.compile made symbolic stays so."""
    try:
        integer: int = x if isinstance(x, (int, torch.SymInt)) else operator.index(x)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {x!r}") from None
    if least is not None and integer < least:
        raise ValueError(f"{name} must be at least {least}, but is {integer}")
    return integer


def read_float(name: str, x: Any) -> float:
    """Takes any real number, or a tensor of one, that a float32 can hold."""
    if type(x) is not float and (isinstance(x, bool) or not isinstance(x, (int, float))):
        is_number = x.numel() == 1 if isinstance(x, Tensor) else hasattr(x, "__float__")
        if isinstance(x, bool) or not is_number:
            raise TypeError(f"{name} must be a number, not {x!r}")
        if isinstance(x, Tensor) and x.requires_grad and torch.is_grad_enabled():
            raise TypeError(f"{name} would get no gradient; detach it, or multiply the query by it")
        if is_compiling():
            return float(x)  # The compiler may not know its value.
    if not -_LARGEST_FLOAT <= float(x) <= _LARGEST_FLOAT:
        raise ValueError(f"{name} must be finite as a float32, but is {x}")
    return float(x)


def read_scale(name: str, x: Any) -> float | None:
    return None if x is None else read_float(name, x)
