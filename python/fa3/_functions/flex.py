"""Attention with scores and masks that are Python functions, as in FlexAttention."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from .block_mask import describe_block_mask
from .checks import check_flags, check_mods, check_tensors, read_scale
from .mods import Mod, attend_with_mods
from .sdpa import autocast, find_length_place


def _read_aux(request: Any, return_lse: bool) -> tuple[bool, bool]:
    """Returns whether the LSE and the largest scores are wanted."""
    if request is None:
        return bool(return_lse), False
    if return_lse:
        raise ValueError("return_aux replaces return_lse; pass only one of them")
    if not hasattr(request, "lse"):
        raise TypeError(f"return_aux must be an AuxRequest, not {request!r}")
    return bool(request.lse), bool(request.max_scores)


def flex_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    score_mod: Mod | None = None,
    block_mask: Any = None,
    scale: float | None = None,
    enable_gqa: bool = False,
    return_lse: bool = False,
    kernel_options: Mapping[str, Any] | None = None,
    *,
    return_aux: Any = None,
    mask_mod: Mod | None = None,
) -> Any:
    """Attention on [batch, heads, length, head size], in float16 or bfloat16.

    `score_mod(score, batch, head, query, key)` gives the score that enters the softmax, and
    `mask_mod(batch, head, query, key)` whether a query sees a key. Both may read tensors that they
    capture. Where the mask is arithmetic on the positions, hidden tiles are skipped with no
    `block_mask`; for others, pass a FlexAttention `BlockMask` in place of `mask_mod`.

    `return_aux=AuxRequest(lse=True)` or `return_lse` adds the log-sum-exp to the result, and
    `max_scores=True` there each row's largest score, which has no gradient.
    `kernel_options` tune PyTorch's kernels, and have no effect here.
    """
    check_flags(enable_gqa=enable_gqa, return_lse=return_lse)
    if kernel_options is not None and not isinstance(kernel_options, Mapping):
        raise TypeError(f"kernel_options must be a dictionary, not {kernel_options!r}")
    has_lse, has_max = _read_aux(return_aux, return_lse)
    check_mods(score_mod, mask_mod)
    check_tensors({"query": query, "key": key, "value": value})
    scale = read_scale("scale", scale)

    qkv = autocast(query, key, value)
    if query.dim() != 4 or key.dim() != 4 or value.dim() != 4:
        raise ValueError("the query, key and value must have 4 dimensions")
    if not enable_gqa and query.shape[1] != key.shape[1]:
        raise ValueError(
            f"the query has {query.shape[1]} heads and the key {key.shape[1]}; pass enable_gqa=True"
        )
    if query.shape[0] != 1 and key.shape[0] == 1 and value.shape[0] == 1:
        qkv[1:] = [x.expand(query.shape[0], -1, -1, -1) for x in qkv[1:]]
    options: dict[str, Any] = {}
    if block_mask is not None:
        if mask_mod is not None:
            raise ValueError("a block_mask has a mask_mod of its own; pass only one of them")
        mask_mod, options = describe_block_mask(block_mask, query, key)
    options |= {"has_lse": has_lse or has_max, "has_max": has_max}
    results = attend_with_mods(
        qkv, scale, score_mod, mask_mod, length_place=find_length_place(query), **options
    )
    if return_aux is None:
        return tuple(results) if return_lse else results[0]
    # PyTorch 2.6 has neither AuxRequest nor this.
    from torch.nn.attention.flex_attention import AuxOutput

    lse, largest = results[1] if has_lse else None, results[2].detach() if has_max else None
    return results[0], AuxOutput(lse=lse, max_scores=largest)
