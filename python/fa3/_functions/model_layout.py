"""Works out which keys the queries of a model's layer see, once for all layers that agree."""

from typing import Any

from torch import Tensor
from torch.compiler import is_compiling

from .model_arguments import refuse
from .model_bounds import Bounds
from .model_mask import LazyMask, MaskSource
from .model_pass import thread
from .model_plan import Plan, make_plan
from .mods import Mod, intersect
from .packing import Documents, Hints, Rows, find_documents, separate


def _choose_bounds(is_causal: bool, window: int | None) -> Bounds:
    """For a model that makes no mask."""
    reach = None if window is None else window - 1
    return Bounds(reach, 0 if is_causal else reach)


def _describe_bounds(bounds: Bounds, shift: int | Tensor) -> Mod | None:
    left, right = bounds.left, bounds.right
    return intersect(
        None if left is None else lambda b, h, i, j: j >= i + shift - left,
        None if right is None else lambda b, h, i, j: j <= i + shift + right,
    )


def _read_hints(hints: Hints, rows: Rows) -> Documents | None:
    """Finds the documents from what the model has handed to the attention function."""
    packing = None if thread.forward_pass is None else thread.forward_pass.packing
    is_awaited = packing is not None and packing.hints.name() == hints.name()
    if packing is not None and is_awaited and not packing.is_honoured:
        packing.is_honoured = packing.is_for(rows.batch, rows.queries)
    return find_documents(hints, rows)


class Layout:
    """A layer's mask and its packed documents, as a `Plan` or as functions to trace."""

    def __init__(
        self, mask: Any, hints: Hints, query: Tensor, key: Tensor, is_causal: bool, window: Any
    ) -> None:
        self.has_source = isinstance(mask, LazyMask) and mask.source.fits(query, key)
        """The source keeps its layout. A reference back would delay freeing a dense mask."""
        source: MaskSource | None = mask.source if self.has_source else None
        self._device = query.device
        # Without a mask, the last query is aligned with the last key.
        self._bounds = _choose_bounds(is_causal, window) if mask is None else None
        batch, queries, keys = query.shape[0], query.shape[2], key.shape[2]
        is_local = mask is None and window is not None
        rows = Rows(batch, queries, keys, is_causal or is_local, keys - queries)
        if source is not None:
            made = source.rows
            is_self_attention = is_causal or made.is_self_attention
            rows = Rows(batch, queries, keys, is_self_attention, made.shift, made.is_token)
        elif mask is not None:
            # Whoever writes a mask out may mean tokens to see across positions that restart.
            hints = Hints(hints.cu_seq_lens_q, hints.cu_seq_lens_k)
            # Such a mask does not say which of the keys are the queries' own tokens.
            if hints.name() and is_causal and queries != keys:
                refuse("cu_seq_lens_q beside a 4-D mask with more keys than queries")
        self._rows = rows

        self.documents = None if source is None else source.documents
        # A model may derive offsets from its other inputs, and those still count.
        has_read = source is not None and source.has_read_hints
        if self.documents is None and (not has_read or hints.name() == "cu_seq_lens_q"):
            self.documents = _read_hints(hints, rows)
        self.plan = None if is_compiling() else self._make_plan(source)
        self._separate: Mod | None = None

    def _make_plan(self, source: MaskSource | None) -> Plan | None:
        bounds = self._bounds if source is None else source.find_bounds()
        if bounds is None:
            return None
        padding, first_key = (None, 0) if source is None else (source.padding, source.first_key)
        return make_plan(bounds, padding, self.documents, self._rows, first_key, self._device)

    def describe(self) -> Mod | None:
        """Returns what hides keys besides the model's mask."""
        if self._separate is None and self.documents is not None:
            self._separate = separate(self.documents, self._rows, self._device)
        within = None if self._bounds is None else _describe_bounds(self._bounds, self._rows.shift)
        return intersect(within, self._separate)


def find_layout(
    mask: Any, hints: Hints, query: Tensor, key: Tensor, is_causal: bool, window: int | None
) -> Layout:
    """Reuses the last layer's layout if it was made from the same arguments in the same pass."""
    if is_compiling():
        return Layout(mask, hints, query, key, is_causal, window)
    forward_pass = thread.forward_pass
    holder = mask.source if isinstance(mask, LazyMask) else forward_pass if mask is None else None
    if holder is None:
        return Layout(mask, hints, query, key, is_causal, window)
    # The memo keeps the hints alive, so no other tensor can take the id of one.
    question: tuple[Any, ...] = (query.shape, key.shape, query.device, is_causal, window)
    question += (None if mask is None else forward_pass, *map(id, hints))
    memo: tuple[Any, Layout, Hints] | None = holder.memo
    if memo is None or memo[0] != question:
        memo = holder.memo = question, Layout(mask, hints, query, key, is_causal, window), hints
    return memo[1]
