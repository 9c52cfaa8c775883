"""The arguments of latent attention: `qv`, and the `indices` of each query's keys."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._runtime.types import BYTE_FLOATS
from .call import Sequences
from .checks import MAX_HEAD_SIZE, check_integers
from .destinations import check_like
from .shards import is_distributed


def _check_qv(qv: Tensor, qkv: Sequence[Tensor], descales: dict[str, Tensor]) -> None:
    q, k, v = qkv
    check_like("qv", qv, q.dtype, (*q.shape[:-1], v.shape[-1]))
    if k.dtype != v.dtype:
        raise TypeError(f"with qv, k and v must have one type, but are {k.dtype} and {v.dtype}")
    if (size := q.shape[-1] + v.shape[-1]) > MAX_HEAD_SIZE:
        raise ValueError(
            f"the head sizes of q and qv add up to {size}, but may be {MAX_HEAD_SIZE} at most"
        )
    if k.dtype in BYTE_FLOATS and descales.get("k_descale") is not descales.get("v_descale"):
        raise ValueError("with qv, k_descale and v_descale must be the same tensor")


def check_latent(
    qkv: Sequence[Tensor], qv: Tensor | None, indices: Tensor | None, descales: dict[str, Tensor]
) -> None:
    if qv is not None:
        _check_qv(qv, qkv, descales)
    if indices is not None:
        tokens = qkv[0].shape[:-2]
        check_integers("indices", indices, *[None] * (len(tokens) + 1))
        if indices.shape[:-1] != tokens:
            raise ValueError(
                f"indices must have a list for each of q's {list(tokens)} tokens, but is "
                f"{list(indices.shape)}"
            )


def join_qv_if_needed(
    q: Tensor, k: Tensor, v: Tensor, sequences: Sequences, tensors: Sequence[Tensor]
) -> tuple[Tensor, Tensor, Sequences]:
    """Autograd and DTensors know only whole heads, which are copies."""
    if (qv := sequences.qv) is None:
        return q, k, sequences
    trains = torch.is_grad_enabled() and any([x.requires_grad for x in (q, k, v, qv, *tensors)])
    if not trains and not any([is_distributed(x) for x in (q, k, v, qv)]):
        return q, k, sequences
    return torch.cat([q, qv], -1), torch.cat([k, v], -1), Sequences(*sequences[:-1])
