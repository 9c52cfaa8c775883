"""Runs an attention or its backward pass on ordinary tensors, as one native call."""

import functools
from collections.abc import Sequence
from ctypes import c_float
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._runtime import ahead
from .._runtime.program import Program
from .._runtime.source import Source
from .._runtime.types import BYTE_FLOATS, ELEMENTS
from .append import NewTokens
from .checks import check_differentiable, check_operands, get_wide_type
from .variant import NO_SEQUENCES, Regions, Variant


class Sequences(NamedTuple):
    """The optional operands. All but `qv` have the names of clauses of `attn.attention`."""

    query_offsets: Tensor | None = None
    query_lengths: Tensor | None = None
    key_offsets: Tensor | None = None
    key_lengths: Tensor | None = None
    key_starts: Tensor | None = None
    pages: Tensor | None = None
    picks: Tensor | None = None
    """In a call whose heads come before the length, it has a dimension for the key's heads."""
    qv: Tensor | None = None
    """Adds `qv @ v` to each score, as if Q ended in it and K in V."""


WHOLE_SEQUENCES = Sequences()
_WIDEST_COPY = 256
"""Up to this size, a kernel loads V by itself even if K has the same columns."""


class Request(NamedTuple):
    """All of a call but its tensors."""

    regions: Regions
    scale: float | None = None
    integers: Sequence[int] = ()
    floats: Sequence[float] = ()
    block_shape: Sequence[int] = ()
    options: str = ""
    sm_margin: int = 0
    is_transposed: bool = False
    """Whether the tensors have their heads before their length."""
    length_place: int = 1
    """Orders the memory of a transposed output: 0 is [S, B, H, D], and 2 is [B, H, S, D]."""
    has_lse: bool = False
    has_max: bool = False
    """Whether each row's largest score follows the LSE."""


def allocate(
    qkv: Sequence[Tensor], is_transposed: bool, length_place: int, has_lse: bool, has_max: bool
) -> list[Tensor]:
    q, value_size = qkv[0], qkv[2].shape[-1]
    dtype = get_wide_type(*qkv) if q.dtype in BYTE_FLOATS else None
    # Sizes that are not in a tuple take PyTorch half the time to parse.
    *batch, outer, inner, _ = q.shape
    if not is_transposed or length_place == 2:
        output = q.new_empty(*batch, outer, inner, value_size, dtype=dtype)
    else:
        token = outer * value_size
        steps = (inner * token, token) if length_place else (token, batch[0] * token)
        strides = steps[0], value_size, steps[1], 1
        output = q.new_empty_strided((*batch, outer, inner, value_size), strides, dtype=dtype)
    if not has_lse:
        return [output]
    rows = (outer, inner) if is_transposed else (inner, outer)
    return [output, *[q.new_empty(*batch, *rows, dtype=torch.float32) for _ in range(1 + has_max)]]


def allocate_gradients(qkv: Sequence[Tensor], parameters: Sequence[Tensor]) -> list[Tensor]:
    return [torch.empty_like(x) for x in qkv] + [x.new_empty(x.shape) for x in parameters]


@functools.cache
def _get_program(options: str, *fields: Any) -> Program:
    """Takes the fields of a `Variant`, which are quicker to hash than that is to make."""
    return Program(Source(Variant(*fields).text(), options, is_cached=True))


@functools.lru_cache(1024)
def _is_default_scale(scale: float, head_size: int) -> bool:
    return c_float(scale).value == c_float(head_size**-0.5).value


def check_qkv(
    q: Tensor, k: Tensor, v: Tensor, sequences: Sequences, is_transposed: bool
) -> tuple[int, int, int, int]:
    query_offsets, _, key_offsets, _, _, pages, _, _ = sequences
    shares_batch = query_offsets is None and key_offsets is None and pages is None
    return check_operands(q, k, v, shares_batch, is_transposed)


def _find_value_in_key(k: Tensor, v: Tensor) -> int | None:
    """Returns where `v` starts, if it is a view of the first or the last columns of `k`."""
    if v.dtype != k.dtype or v.stride() != k.stride() or k.stride(-1) != 1:
        return None
    first, rest = divmod(v.data_ptr() - k.data_ptr(), k.itemsize)
    return first if rest == 0 and first in (0, k.shape[-1] - v.shape[-1]) else None


def run(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    request: Request,
    sequences: Sequences,
    blocks: Sequence[Tensor],
    tensors: Sequence[Tensor],
    new: NewTokens | None = None,
    backward: Sequence[Tensor] = (),
    parameters: Sequence[int] = (),
    destinations: Sequence[Tensor] = (),
) -> list[Tensor]:
    """Takes tensors that `are_ordinary`. The first results go to any `destinations`.

    Given the output, the LSE and one or both of their gradients as `backward`, returns dQ, dK,
    dV, and the gradients of those `tensors` whose numbers are in `parameters`.
    """
    regions, scale, integers, floats, block_shape, options, sm_margin = request[:7]
    is_transposed, length_place, has_lse, has_max = request[7:]
    heads, kv_heads, size, value_size = check_qkv(q, k, v, sequences, is_transposed)
    if backward:
        check_differentiable(q, k, v)
        results = allocate_gradients((q, k, v), [tensors[number] for number in parameters])
    else:
        results = allocate((q, k, v), is_transposed, length_place, has_lse, has_max)
    if destinations:
        results[: len(destinations)] = destinations
    inputs: list[Any] = [q, k, v]
    value_start = None
    if size > value_size > _WIDEST_COPY and not backward and new is None and sequences.qv is None:
        value_start = _find_value_in_key(k, v)
    elements, page_size = NO_SEQUENCES, None
    if sequences is not WHOLE_SEQUENCES:
        inputs += [x for x in sequences if x is not None]
        elements = tuple([None if x is None else ELEMENTS[x.dtype] for x in sequences])
        # A single page is as long as a sequence can be, which is no part of a variant.
        if sequences.pages is not None and sequences.pages.shape[1] > 1:
            page_size = v.shape[1]
    inputs += (*blocks, *tensors, *integers, *floats)
    whole_size = size if sequences.qv is None else size + value_size
    if has_scale := scale is not None and not _is_default_scale(float(scale), whole_size):
        inputs.append(scale)
    program = _get_program(
        options,
        (ELEMENTS[q.dtype], ELEMENTS[k.dtype], ELEMENTS[v.dtype]),
        size,
        value_size,
        heads // kv_heads if heads else 1,
        is_transposed,
        has_scale,
        has_lse,
        elements,
        page_size,
        tuple(block_shape),
        len(blocks) // 2,
        tuple([(ELEMENTS[x.dtype], x.ndim) for x in tensors]) if tensors else (),
        len(integers),
        len(floats),
        regions,
        new and new.describe(),
        len(backward) - 2 if backward else 0,
        tuple(parameters),
        has_max and not backward,
        value_start,
    )
    # Without heads no group size fits, and there is nothing to compute.
    if not heads or ahead.collect(program, q.device):
        return [x.zero_() for x in results]
    if new is None:
        program.run([*inputs, *backward, *results], sm_margin)
    else:
        program.run([*inputs, *new.list_tensors(), *results, k, v], sm_margin)
        torch.autograd.graph.increment_version((k, v))
    if destinations:
        torch.autograd.graph.increment_version(destinations)
    if has_max and not backward:
        output, largest, total = results
        lse = largest + total.log()
        # Without keys, or with a NaN among the scores, the LSE has the right value.
        return [output, lse, torch.where(total > 0, largest, lse)]
    return results
