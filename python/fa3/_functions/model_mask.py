"""The mask that a model of Transformers makes once in a forward pass and gives to its layers."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import _disable_current_modes

from .model_arguments import HARMLESS_FOR_MASKS, refuse, refuse_others
from .model_bounds import Bounds, recognize
from .model_pass import thread
from .mods import Mod
from .packing import Documents, Hints, Rows, find_documents, separate
from .padding import can_read, find_padding

# These read no element. Models call the first few, and torch.compile the rest.
_METADATA_METHODS = (
    *("size", "dim", "numel", "is_floating_point", "stride", "storage_offset", "is_contiguous"),
    *("untyped_storage", "is_conj", "is_neg", "is_inference", "_is_view", "is_complex"),
)
_GETTERS_OF_ELEMENTS = tuple(
    getattr(Tensor, name).__get__ for name in ("T", "mT", "H", "mH", "data", "real")
)


class MaskSource:
    """Transformers' description of a mask, which gives it as bounds, a function or a tensor."""

    def __init__(
        self,
        shape: tuple[int, int, int, int],
        function: Mod,
        offsets: tuple[int | Tensor, int],
        is_token: Tensor | None,
        *,
        hides_only_padding: bool,
        use_vmap: bool,
    ) -> None:
        batch, _, queries, keys = self.shape = shape
        self._function, self._use_vmap = function, use_vmap
        self._hides_only_padding = hides_only_padding
        # A static cache counts its tokens in place, before the attention runs.
        first_query = offsets[0].clone() if isinstance(offsets[0], Tensor) else offsets[0]
        self.first_query, self.first_key = first_query, offsets[1]
        """The positions of query 0 and of key 0 in their sequence."""
        # A decoding step is too short to wait for the device twice.
        self.padding = None if is_token is None else find_padding(is_token, queries > 1)
        is_token = None if self.padding is None else is_token
        shift = first_query - offsets[1] if offsets[1] else first_query
        self.rows = Rows(batch, queries, keys, not hides_only_padding, shift, is_token)
        self.documents: Documents | None = None
        self.has_read_hints = False
        """Whether `documents` is what the model's own arguments say."""
        self.dense: Tensor | None = None
        """Eager attention's mask, once a model has asked for it. The model may have edited it."""
        self.memo: Any = None
        """What the first layer made of the mask, for the other layers."""

    def pack(self, hints: Hints) -> None:
        if torch.is_grad_enabled():  # As for the padding, in `make_mask`.
            hints = Hints(*[x.clone() if isinstance(x, Tensor) else x for x in hints])
        self.documents, self.has_read_hints = find_documents(hints, self.rows), True

    def fits(self, query: Tensor, key: Tensor) -> bool:
        batch, _, queries, keys = self.shape
        fits_keys = (batch, keys) == (key.shape[0], key.shape[2])
        # Eager attention gets None if nothing is hidden, so some models are careless with sizes.
        if self._hides_only_padding and self.documents is None:
            return fits_keys or self.padding is None
        return fits_keys and queries == query.shape[2]

    def find_bounds(self) -> Bounds | None:
        """Returns the mask less its padding and `documents`, if it is an ordinary one."""
        # Transformers asks for vmap if the model has added a function of its own.
        return recognize(self._function, is_extended=self._use_vmap)

    def is_visible(self, b: Any, h: Any, i: Any, j: Any) -> Any:
        """The mask less its `documents`."""
        visible = self._function(b, h, i + self.first_query, j + self.first_key)
        return visible if self.padding is None else visible & self.padding.is_visible(b, j)

    def materialize(self, dtype: torch.dtype, device: torch.device) -> Tensor:
        from transformers.masking_utils import and_masks, eager_mask

        if self.dense is None:
            batch, _, queries, keys = self.shape
            function, documents = self.is_visible, self.documents
            if documents is not None:
                function = and_masks(function, separate(documents, self.rows, device))
            dense = eager_mask(
                batch_size=batch,
                q_length=queries,
                kv_length=keys,
                mask_function=function,
                dtype=dtype,
                device=device,
                use_vmap=self._use_vmap,
            )
            if documents is not None and documents.is_invalid is not None:
                dense = dense.masked_fill(documents.is_invalid.to(device), torch.nan)
            self.dense = dense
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
        if attention_mask.dim() != 2 or attention_mask.shape[0] < batch_size:
            refuse(f"an attention_mask of shape {list(attention_mask.shape)}")
        is_token = attention_mask
        if kv_offset or is_token.shape != (batch_size, kv_length):
            is_token = is_token[:batch_size, kv_offset : kv_offset + kv_length]
            # A window's stride grows at each step, for which torch.compile would compile again.
            is_token = is_token.clone(memory_format=torch.contiguous_format)
        # A checkpointed layer reads it again in the backward pass, when the caller's may be reused.
        is_token = is_token.to(torch.bool, copy=torch.is_grad_enabled())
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
    packing = None if thread.forward_pass is None else thread.forward_pass.packing
    if packing is not None and not packing.obstacle and packing.is_for(batch_size, q_length):
        source.pack(packing.hints)
        packing.is_honoured = True
    return LazyMask.of(source, dtype, device)
