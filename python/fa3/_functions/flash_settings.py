"""Turns the numbers and flags of FlashAttention's functions into a `Request`."""

import operator
from collections.abc import Sequence
from typing import Any

from .._runtime.native import MAX_INDEX
from .._tracing.modes import is_symbolic
from .call import Request
from .checks import cache_on_numbers, check_flags, read_float, read_integer, read_scale
from .variant import Regions

_MAX_SPLITS = 1024
_OWN_KEY = """%shift = arith.subi %keys, %queries : index
%own = arith.addi %i, %shift : index
"""
_CAUSAL = f"""{_OWN_KEY}%past = arith.cmpi sle, %j, %own : index
attn.yield %past : i1"""
_SOFT_CAP = """%ratio = arith.divf %score, %cap : f32
%bounded = math.tanh %ratio : f32
%limited = arith.mulf %bounded, %cap : f32
attn.yield %limited : f32"""


def _read_bound(name: str, x: Any, least: int = 0) -> int:
    """No length or count passes `MAX_INDEX`, so any larger bound means the same as that."""
    return min(read_integer(name, x, least), MAX_INDEX)


def write_mask(
    causal: bool, window: tuple[int, int] = (-1, -1), chunk: int = 0
) -> tuple[str, list[int]]:
    """Returns the mask's lines, and the integers that they use."""
    left, right = window
    if left < 0 and chunk == 0 and (causal or right < 0):
        return _CAUSAL if causal else "", []
    lines, integers = _OWN_KEY, []
    bounds = [("sle", "%own")] if causal or right == 0 else []
    if right > 0 and not causal:
        lines += "%last = arith.addi %own, %n0 : index\n"
        bounds.append(("sle", "%last"))
        integers.append(right)
    if left >= 0:
        lines += f"%first = arith.subi %own, %n{len(integers)} : index\n"
        bounds.append(("sge", "%first"))
        integers.append(left)
    if chunk > 0:
        size = f"%n{len(integers)}"
        lines += f"%chunk = arith.floordivsi %own, {size} : index\n"
        lines += f"%start = arith.muli %chunk, {size} : index\n"
        lines += f"%end = arith.addi %start, {size} : index\n"
        bounds += [("sge", "%start"), ("slt", "%end")]
        integers.append(chunk)
    keep = ""
    for number, (predicate, bound) in enumerate(bounds):
        lines += f"%within{number} = arith.cmpi {predicate}, %j, {bound} : index\n"
        if keep:
            lines += f"%keep{number} = arith.andi {keep}, %within{number} : i1\n"
        keep = f"%keep{number}" if keep else "%within0"
    return f"{lines}attn.yield {keep} : i1", integers


def write_soft_cap(cap: float) -> tuple[str, list[float]]:
    """Returns the score's lines, and the floats that they use. A constant cap is the faster."""
    if not cap:
        return "", []
    if is_symbolic(cap):
        return _SOFT_CAP.replace("%cap", "%f0"), [cap]
    return f"%cap = arith.constant {cap:.17e} : f32\n{_SOFT_CAP}", []


def _write_options(
    num_splits: int, pack_gqa: bool | None, batch_invariant: bool, fp8_weights: bool
) -> str:
    """The compiler chooses what these do not pin."""
    is_given = {
        f"pack-heads={'true' if pack_gqa else 'false'}": pack_gqa is not None,
        f"key-splits={num_splits}": num_splits > 0,
        "batch-invariant=true": batch_invariant,
        "fp8-weights=true": fp8_weights,
    }
    return " ".join([option for option, given in is_given.items() if given])


@cache_on_numbers
def _make_request(
    left: int,
    right: int,
    softmax_scale: float | None,
    causal: bool,
    attention_chunk: int,
    softcap: float,
    num_splits: int,
    pack_gqa: bool | None,
    sm_margin: int,
    has_lse: bool,
    batch_invariant: bool = False,
    fp8_weights: bool = False,
) -> Request:
    check_flags(causal=causal, pack_gqa=pack_gqa)
    softcap = read_float("softcap", softcap)
    if softcap < 0:
        raise ValueError(f"softcap must not be negative, but is {softcap}")
    # It is part of the kernel, so torch.compile must specialize on it.
    num_splits = max(operator.index(read_integer("num_splits", num_splits, least=None)), 0)
    if num_splits > _MAX_SPLITS:
        raise ValueError(f"num_splits must be at most {_MAX_SPLITS}, but is {num_splits}")
    window = _read_bound("window_size[0]", left, -1), _read_bound("window_size[1]", right, -1)
    score, floats = write_soft_cap(softcap)
    mask, integers = write_mask(causal, window, _read_bound("attention_chunk", attention_chunk))
    return Request(
        Regions(score, mask),
        read_scale("softmax_scale", softmax_scale),
        integers,
        floats,
        options=_write_options(num_splits, pack_gqa, batch_invariant, fp8_weights),
        sm_margin=_read_bound("sm_margin", sm_margin),
        has_lse=bool(has_lse),
    )


def read_settings(window_size: Sequence[int], *others: Any) -> Request:
    """Checks the arguments that FlashAttention's functions share. See `_make_request`."""
    try:
        left, right = window_size
    except (TypeError, ValueError):
        raise TypeError(f"window_size must be (left, right), not {window_size!r}") from None
    return _make_request(left, right, *others)
