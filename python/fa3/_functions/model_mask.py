"""The mask that a model of Transformers makes once in a forward pass and gives to its layers."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import _disable_current_modes

from .model_arguments import HARMLESS_FOR_MASKS, refuse, refuse_others
from .mods import Mod

# These read no element. Models call the first few, and torch.compile the rest.
_METADATA_METHODS = (
    *("size", "dim", "numel", "is_floating_point", "stride", "storage_offset", "is_contiguous"),
    *("untyped_storage", "is_conj", "is_neg", "is_inference", "_is_view", "is_complex"),
)
_GETTERS_OF_ELEMENTS = tuple(
    getattr(Tensor, name).__get__ for name in ("T", "mT", "H", "mH", "data", "real")
)


def can_read(tensor: Tensor) -> bool:
    """Whether the host may branch on values. That takes a synchronization, which no graph has."""
    if torch.compiler.is_compiling():
        return False
    return not (tensor.is_cuda and torch.cuda.is_current_stream_capturing())


def _describe_padding(is_token: Tensor) -> Mod:
    """Returns whether key j of sequence b is a token, by the bounds of each sequence's tokens."""
    counts = is_token.sum(-1)
    starts = (is_token.cumsum(-1) == 0).sum(-1)
    ends = is_token.shape[-1] - (is_token.flip(-1).cumsum(-1) == 0).sum(-1)
    if not can_read(is_token) or (counts < ends - starts).any():
        return lambda b, j: (j >= starts[b]) & (j < ends[b]) & is_token[b, j]
    return lambda b, j: (j >= starts[b]) & (j < ends[b])


class MaskSource:
    """Transformers' description of a mask, which gives it as a function or as a dense tensor."""

    def __init__(
        self,
        shape: tuple[int, int, int, int],
        function: Mod,
        offsets: tuple[int | Tensor, int | Tensor],
        is_token: Tensor | None,
        *,
        hides_only_padding: bool,
        use_vmap: bool,
    ) -> None:
        self.shape, self._function = shape, function
        self._hides_only_padding, self._use_vmap = hides_only_padding, use_vmap
        # A static cache counts its tokens in place, before the attention runs.
        self.offsets = [x.clone() if isinstance(x, Tensor) else x for x in offsets]
        """The positions of the first query and the first key in their sequence."""
        self.is_token = is_token
        """[batch, keys]: false at padding."""
        self._is_unpadded = None if is_token is None else _describe_padding(is_token)
        self.dense: Tensor | None = None
        """Eager attention's mask, once a model has asked for it. The model may have edited it."""
        self.packing: Any = None
        """What the first layer found out about packed sequences, for the other layers."""

    def fits(self, query: Tensor, key: Tensor) -> bool:
        batch, _, queries, keys = self.shape
        fits_keys = (batch, keys) == (key.shape[0], key.shape[2])
        # Eager attention gets None if nothing is hidden, so some models are careless with sizes.
        if self._hides_only_padding:
            return fits_keys or self.is_token is None
        return fits_keys and queries == query.shape[2]

    def is_visible(self, b: Any, h: Any, i: Any, j: Any) -> Any:
        visible = self._function(b, h, i + self.offsets[0], j + self.offsets[1])
        return visible if self._is_unpadded is None else visible & self._is_unpadded(b, j)

    def materialize(self, dtype: torch.dtype, device: torch.device) -> Tensor:
        from transformers.masking_utils import eager_mask

        if self.dense is None:
            batch, _, queries, keys = self.shape
            self.dense = eager_mask(
                batch_size=batch,
                q_length=queries,
                kv_length=keys,
                mask_function=self.is_visible,
                dtype=dtype,
                device=device,
                use_vmap=self._use_vmap,
            )
        self.dense = self.dense.to(device)
        return self.dense


class LazyMask(Tensor):  # type: ignore[misc]
    """Eager attention's additive mask, whose elements are made only if a model computes on it.

    Most models just hand their mask to the attention function, which traces its `source`. Others
    slice it, extend it or attend by themselves, and some of those drop what is not a tensor.
    """

    source: MaskSource

    @staticmethod
    def of(source: MaskSource, dtype: torch.dtype, device: torch.device | str) -> "LazyMask":
        # Code that bypasses `__torch_function__` must not get a plausible mask.
        placeholder = torch.full((), torch.nan, dtype=dtype, device=device)
        if type(placeholder) is not Tensor:  # torch.export's fake tensors cannot change class.
            with _disable_current_modes():
                return LazyMask.of(source, dtype, device)
        mask: LazyMask = placeholder.expand(source.shape).as_subclass(LazyMask)
        mask.source = source
        return mask

    @classmethod
    def __torch_function__(
        cls, function: Callable[..., Any], types: Any, given: Any = (), keywords: Any = None
    ) -> Any:
        keywords, name = keywords or {}, function.__name__
        if name in _METADATA_METHODS or (
            name == "__get__" and function not in _GETTERS_OF_ELEMENTS
        ):
            with torch._C.DisableTorchFunctionSubclass():
                return function(*given, **keywords)
        # A model that is spread over devices moves the mask for each layer.
        if name == "to" and isinstance(mask := given[0], LazyMask):
            like = torch.empty(0, dtype=mask.dtype, device=mask.device)
            moved = like.to(*materialize(given[1:]), **keywords)
            if moved is like:
                return mask
            if moved.dtype == like.dtype and moved.device != like.device:
                return LazyMask.of(mask.source, moved.dtype, moved.device)
        return function(*materialize(given), **{k: materialize(x) for k, x in keywords.items()})


def materialize(x: Any) -> Any:
    """Replaces each `LazyMask` in an argument by a plain tensor."""
    if type(x) in (tuple, list):
        return type(x)([materialize(element) for element in x])
    return x.source.materialize(x.dtype, x.device) if isinstance(x, LazyMask) else x


def make_mask(
    batch_size: int,
    kv_length: int,
    mask_function: Mod,
    q_length: int = 0,
    q_offset: int | Tensor = 0,
    kv_offset: int = 0,
    attention_mask: Tensor | None = None,
    cache_position: Tensor | None = None,
    dtype: torch.dtype = torch.float32,
    device: torch.device | str = "cpu",
    allow_is_bidirectional_skip: bool = False,
    local_size: int | None = None,
    use_vmap: bool = False,
    config: Any = None,
    **others: Any,
) -> LazyMask | None:
    """The function that Transformers' `AttentionMaskInterface` calls."""
    refuse_others(others, HARMLESS_FOR_MASKS)
    # Earlier releases give the queries' positions so.
    if cache_position is not None:
        q_length, q_offset, device = len(cache_position), cache_position[0], cache_position.device
    is_token = None
    if attention_mask is not None:
        if attention_mask.dim() != 2:
            refuse(f"an attention_mask of shape {list(attention_mask.shape)}")
        is_token = attention_mask[:, kv_offset : kv_offset + kv_length].bool()
        # A static cache has slots that no token has reached.
        if (unused := kv_length - is_token.shape[1]) > 0:
            is_token = torch.nn.functional.pad(is_token, (0, unused))
    # Informer halves its sequence between layers but not its mask, so it relies on getting none.
    is_optional = allow_is_bidirectional_skip and getattr(config, "model_type", "") == "informer"
    if is_optional and (is_token is None or (can_read(is_token) and is_token.all())):
        return None
    source = MaskSource(
        (batch_size, 1, q_length, kv_length),
        mask_function,
        (q_offset, kv_offset),
        is_token,
        hides_only_padding=allow_is_bidirectional_skip and local_size is None,
        use_vmap=use_vmap,
    )
    return LazyMask.of(source, dtype, device)
