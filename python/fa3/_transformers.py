"""An attention implementation for Hugging Face Transformers."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.attention.flex_attention import BlockMask

from ._mods import Mod, attend_with_mods
from ._sdpa import autocast


class _Mask(BlockMask):  # type: ignore[misc]
    """A mask as a function. Transformers passes a `BlockMask` on as one that is ready."""

    def __init__(self, mask_mod: Mod, shape: tuple[int, ...]) -> None:
        self.mask_mod, self._shape = mask_mod, shape

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def to(self, *_: Any, **__: Any) -> "_Mask":
        """Each call moves the tensors that the function reads."""
        return self

    def __repr__(self) -> str:
        return f"fa3's mask of shape {self._shape}"

    __str__ = __repr__


def _describe_padding(is_token: Tensor) -> Mod:
    """Returns whether key j of sequence b is a token, by the bounds of each sequence's tokens."""
    counts = is_token.sum(-1)
    starts = (is_token.cumsum(-1) == 0).sum(-1)
    ends = is_token.shape[-1] - (is_token.flip(-1).cumsum(-1) == 0).sum(-1)
    # Asking waits for the device, which a graph cannot do.
    has_gaps = (
        torch.compiler.is_compiling()
        or (is_token.is_cuda and torch.cuda.is_current_stream_capturing())
        or bool((counts < ends - starts).any())
    )
    if has_gaps:
        return lambda b, j: (j >= starts[b]) & (j < ends[b]) & is_token[b, j]
    return lambda b, j: (j >= starts[b]) & (j < ends[b])


def _make_mask(
    batch_size: int,
    kv_length: int,
    mask_function: Mod,
    q_length: int = 0,
    q_offset: Any = 0,
    kv_offset: int = 0,
    attention_mask: Tensor | None = None,
    cache_position: Tensor | None = None,
    **_: Any,
) -> _Mask:
    # Earlier releases give the queries' positions so.
    if cache_position is not None:
        q_length, q_offset = cache_position.shape[0], cache_position[0]
    # A static cache counts its tokens in place, before the attention runs.
    if isinstance(q_offset, Tensor):
        q_offset = q_offset.clone()
    is_token = None
    if attention_mask is not None:
        is_token = _describe_padding(attention_mask[:, kv_offset : kv_offset + kv_length].bool())

    def mask_mod(b: Any, h: Any, i: Any, j: Any) -> Any:
        visible = mask_function(b, h, i + q_offset, j + kv_offset)
        return visible if is_token is None else visible & is_token(b, j)

    return _Mask(mask_mod, (batch_size, 1, q_length, kv_length))


def _read_dense(tensor: Tensor, query: Tensor, key: Tensor) -> Mod:
    keys = key.shape[2]
    dense = tensor[..., :keys].expand(*query.shape[:3], keys)
    return lambda *position: dense[position]


def _choose_mask(query: Tensor, key: Tensor, is_causal: bool, window: int | None) -> Mod | None:
    """For a model that makes no mask. The last query is aligned with the last key."""
    shift = key.shape[2] - query.shape[2]
    if window is None:
        return (lambda b, h, i, j: j <= i + shift) if is_causal else None
    right = 0 if is_causal else window - 1
    return lambda b, h, i, j: (j > i + shift - window) & (j <= i + shift + right)


def _attend(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: _Mask | Tensor | None,
    dropout: float = 0.0,
    scaling: float | None = None,
    is_causal: bool | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    position_bias: Tensor | None = None,
    **others: Any,
) -> tuple[Tensor, None]:
    if dropout:
        raise NotImplementedError("fa3 does not support dropout; call model.eval()")
    for name in ("head_mask", "output_attentions"):
        if others.get(name) is not None and others[name] is not False:
            raise NotImplementedError(f"fa3 does not support {name}; use eager attention for it")

    biases = [] if position_bias is None else [_read_dense(position_bias, query, key)]
    mask_mod = None
    if attention_mask is None:
        is_causal = getattr(module, "is_causal", True) if is_causal is None else is_causal
        mask_mod = _choose_mask(query, key, is_causal, sliding_window)
    elif isinstance(attention_mask, BlockMask):
        mask_mod = attention_mask.mask_mod
    elif attention_mask.dim() != 4:
        raise ValueError(f"a mask must have 4 dimensions, but is {list(attention_mask.shape)}")
    elif attention_mask.dtype == torch.bool:
        mask_mod = _read_dense(attention_mask, query, key)
    else:
        biases.append(_read_dense(attention_mask, query, key))

    def score_mod(score: Any, *position: Any) -> Any:
        if softcap:
            score = (score / softcap).tanh() * softcap
        for bias in biases:
            score = score + bias(*position)
        return score

    (output,) = attend_with_mods(
        autocast(query, key, value),
        scaling,
        score_mod if softcap or biases else None,
        mask_mod,
        None if s_aux is None else lambda b, h: s_aux[h],
    )
    return output, None


def register_with_transformers() -> None:
    """Lets Transformers' models take `attn_implementation="fa3"`."""
    import transformers

    transformers.AttentionInterface.register("fa3", _attend)
    transformers.AttentionMaskInterface.register("fa3", _make_mask)
