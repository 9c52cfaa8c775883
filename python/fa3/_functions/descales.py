"""FlashAttention-3's scales of 8-bit tensors, as factors in the score and the weight."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._runtime.types import BYTE_FLOATS
from .call import Request

_NAMES = "q_descale", "k_descale", "v_descale"
_KV_HEAD = "%own_head = attn.index 1\n"


def name_descales(q: Tensor | None, k: Tensor | None, v: Tensor | None) -> dict[str, Tensor]:
    """Returns those that are given, by the names of their arguments."""
    if q is k is v is None:
        return {}
    return {name: x for name, x in zip(_NAMES, (q, k, v), strict=True) if x is not None}


def read_descales(
    qkv: Sequence[Tensor], descales: dict[str, Tensor], batch: int
) -> list[Tensor | None]:
    """Returns each as [batch, KV heads], or None where it is absent or its tensor has 16 bits."""
    shape = batch, qkv[1].shape[-2]
    found: list[Tensor | None] = []
    for name, x in zip(_NAMES, qkv, strict=True):
        descale = descales.get(name)
        if descale is None or x.dtype not in BYTE_FLOATS:
            found.append(None)
            continue
        if descale.dtype != torch.float32:
            raise TypeError(f"{name} must be float32, not {descale.dtype}")
        sizes = zip(reversed(descale.shape), reversed(shape), strict=False)
        if descale.ndim > 2 or any([size != 1 and size != wanted for size, wanted in sizes]):
            raise ValueError(
                f"{name} must broadcast to [batch, KV heads], which is {list(shape)}, but is "
                f"{list(descale.shape)}"
            )
        found.append(descale.expand(shape))
    return found


def _read(number: int) -> str:
    return f"%descale{number} = tensor.extract %t{number}[%b, %own_head] : !t{number}\n"


def add_descales(
    request: Request, tensors: list[Tensor], descales: Sequence[Tensor | None]
) -> tuple[Request, list[Tensor]]:
    """Takes what `read_descales` gives. Returns the `tensors` that the regions then read."""
    first, tensors = len(tensors), tensors + [x for x in descales[:2] if x is not None]
    regions = request.regions
    if len(tensors) > first:
        lines, factor = _KV_HEAD, "%scale"
        for number in range(first, len(tensors)):
            lines += (
                f"{_read(number)}%factor{number} = arith.mulf {factor}, %descale{number} : f32\n"
            )
            factor = f"%factor{number}"
        lines += f"%descaled = arith.mulf %product, {factor} : f32\n"
        rest = regions.score or "attn.yield %score : f32"
        regions = regions._replace(score=lines + rest.replace("%score", "%descaled"))
    if descales[2] is not None:
        number = len(tensors)
        weight = f"{_KV_HEAD}{_read(number)}attn.yield %descale{number} : f32"
        regions = regions._replace(weight=weight)
        tensors.append(descales[2])
    return request._replace(regions=regions), tensors
