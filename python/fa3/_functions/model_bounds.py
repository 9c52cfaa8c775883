"""Recognizes the mask functions that Transformers builds for its ordinary masks.

Transformers composes them with `and_masks` from a few factories in `masking_utils`. A function that
has the code object of a factory's result computes what that factory documents, from the arguments
that it closes over. Any other function is left to the tracer, so a release of Transformers that
builds its masks in another way costs time, and changes no result.
"""

import functools
from types import CodeType
from typing import Any, NamedTuple

from torch import Tensor

from .mods import Mod


class Bounds(NamedTuple):
    """The keys that a query sees, counted from its own key. None is any number."""

    left: int | None = None
    right: int | None = None
    """0 in a causal mask."""
    chunk: tuple[int, Tensor] | None = None
    """The size of a chunk, and for each row the position at which the first chunk starts."""
    documents: Tensor | None = None
    """[batch, queries]: the numbers that Transformers itself gave to packed documents."""


_FUNCTIONS = ("causal_mask_function", "bidirectional_mask_function")
_FACTORIES = {
    "and_masks": (),
    "sliding_window_overlay": (1,),
    "sliding_window_bidirectional_overlay": (1,),
    "chunked_overlay": (1, None),
    "packed_sequence_mask_function": (None,),
}
"""Arguments with which each returns a sample of its functions."""


@functools.cache
def _list_known_code() -> dict[CodeType, str]:
    from transformers import masking_utils

    found = vars(masking_utils)
    samples = {name: found[name] for name in _FUNCTIONS if name in found}
    samples |= {name: found[name](*x) for name, x in _FACTORIES.items() if name in found}
    return {function.__code__: name for name, function in samples.items()}


def _tighten(bound: int | None, other: int) -> int:
    return other if bound is None else min(bound, other)


def _add_term(bounds: Bounds, function: Any, is_extended: bool) -> Bounds | None:
    """Returns the intersection of `bounds` and a mask function, or None if that is no `Bounds`."""
    code = getattr(function, "__code__", None)
    if code is None or (kind := _list_known_code().get(code)) is None:
        return None
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    match kind, dict(zip(code.co_freevars, cells, strict=True)):
        case "bidirectional_mask_function", _:
            return bounds
        case "causal_mask_function", _:
            return bounds._replace(right=0)
        case "sliding_window_overlay", {"sliding_window": int(size)} if size > 0:
            return bounds._replace(left=_tighten(bounds.left, size - 1))
        case "sliding_window_bidirectional_overlay", {"sliding_window": int(size)} if size >= 0:
            left, right = _tighten(bounds.left, size), _tighten(bounds.right, size)
            return bounds._replace(left=left, right=right)
        case "chunked_overlay", {"chunk_size": int(size), "left_padding": Tensor() as origins}:
            is_plain = size > 0 and bounds.chunk is None and not is_extended
            return bounds._replace(chunk=(size, origins)) if is_plain else None
        case "packed_sequence_mask_function", {"packed_sequence_mask": Tensor() as numbers}:
            is_plain = bounds.documents is None and not is_extended
            return bounds._replace(documents=numbers) if is_plain else None
        case "and_masks", {"mask_functions": terms}:
            for term in terms:
                if (tighter := _add_term(bounds, term, is_extended)) is None:
                    return None
                bounds = tighter
            return bounds
    return None


def recognize(function: Mod, is_extended: bool) -> Bounds | None:
    """`is_extended` says that the model has added terms, whose tensors may hold anything."""
    return _add_term(Bounds(), function, is_extended)
