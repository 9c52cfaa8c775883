"""Writes new tokens to a cache, turned by their positions, with `attn.append`.

In an eager call that is part of the attention's program. Under torch.compile it is an op of its
own, as only an op that does nothing else can tell PyTorch that it changes the caches.
"""

import functools
from typing import NamedTuple

import torch
from torch import Tensor

from .._runtime.program import Program
from .._runtime.source import Source
from .._runtime.types import ELEMENTS
from .writer import FunctionWriter, write_clause, write_result_types


class NewTokens(NamedTuple):
    """The operands of `attn.append` that attention does not have, and its flags."""

    k: Tensor
    v: Tensor
    offsets: Tensor | None = None
    cos: Tensor | None = None
    sin: Tensor | None = None
    positions: Tensor | None = None
    interleaved: bool = False
    same_position: bool = False

    def list_tensors(self) -> list[Tensor]:
        return [x for x in self[:6] if x is not None]

    def describe(self) -> "AppendVariant":
        _, _, offsets, cos, sin, positions, interleaved, same_position = self
        return AppendVariant(
            None if offsets is None else ELEMENTS[offsets.dtype],
            () if cos is None or sin is None else (ELEMENTS[cos.dtype], ELEMENTS[sin.dtype]),
            0 if cos is None else cos.shape[1],
            None if positions is None else ELEMENTS[positions.dtype],
            interleaved,
            same_position,
        )


class AppendVariant(NamedTuple):
    """What a program is specialized on: the element types of `NewTokens`, and its flags."""

    offsets: str | None
    tables: tuple[str, ...]
    pairs: int
    positions: str | None
    interleaved: bool
    same_position: bool

    def write(self, f: FunctionWriter) -> dict[str, str]:
        """Takes the arguments of `NewTokens`. Returns the result that replaces each operand."""
        tokens = [None] * (2 if self.offsets else 3)
        for cache in "kv":
            element, shape = f.get_type(cache)
            f.take(f"new_{cache}", element, [*tokens, shape[-1]])
        clauses = [write_clause("ins", "new_k", "new_v"), write_clause("lengths", "key_lengths")]
        if self.offsets:
            clauses.append(write_clause("offsets", f.take("new_offsets", self.offsets, [None])))
        clauses += [write_clause("pages", "pages")] * f.has("pages")
        replaced = ["k", "v", "key_lengths"]
        if self.tables:
            for name, element in zip(("cos", "sin"), self.tables, strict=True):
                f.take(name, element, [None, self.pairs])
            clauses += [write_clause("rotary", "cos", "sin")] + ["interleaved"] * self.interleaved
            if self.positions:
                clauses.append(write_clause("positions", f.take("origins", self.positions, [None])))
            clauses.append(write_clause("query", "q"))
            clauses += [write_clause("query_offsets", "query_offsets")] * f.has("query_offsets")
            clauses += ["same_position"] * self.same_position
            replaced.append("q")
        clauses += [write_clause("outs", *replaced), write_result_types(*replaced)]
        f.write_op("attn.append", {f"next_{name}": name for name in replaced}, clauses)
        return {name: f"next_{name}" for name in replaced}


@functools.cache
def _get_program(
    operands: tuple[tuple[str, str, int, int], ...], variant: AppendVariant
) -> Program:
    """Takes the name, the element type, the rank and any static last size of each operand."""
    f = FunctionWriter("append")
    for name, element, rank, size in operands:
        f.take(name, element, [*[None] * (rank - 1), size or None])
    return Program(Source(f.finish(*variant.write(f).values()), is_cached=True))


def _allocate(q: Tensor, lengths: Tensor, cos: Tensor | None) -> tuple[Tensor, Tensor]:
    return lengths.new_empty(lengths.shape), q.new_empty(0 if cos is None else q.shape)


def _run(
    k_cache: Tensor,
    v_cache: Tensor,
    q: Tensor,
    lengths: Tensor,
    pages: Tensor | None,
    query_offsets: Tensor | None,
    k: Tensor,
    v: Tensor,
    offsets: Tensor | None,
    cos: Tensor | None,
    sin: Tensor | None,
    positions: Tensor | None,
    interleaved: bool,
    same_position: bool,
) -> tuple[Tensor, Tensor]:
    new = NewTokens(k, v, offsets, cos, sin, positions, interleaved, same_position)
    named = {"q": q, "k": k_cache, "v": v_cache, "key_lengths": lengths, "pages": pages}
    given = {n: x for n, x in (named | {"query_offsets": query_offsets}).items() if x is not None}
    operands = tuple(
        (name, ELEMENTS[x.dtype], x.dim(), x.shape[-1] * x.is_floating_point())
        for name, x in given.items()
    )
    inputs = [x.resolve_neg() for x in (*given.values(), *new.list_tensors())]
    results = _allocate(q, lengths, cos)
    outputs = k_cache, v_cache, *results[: 1 if cos is None else 2]
    _get_program(operands, new.describe()).run([*inputs, *outputs])
    return results


append_op = torch.library.custom_op("fa3::append", _run, mutates_args=("k_cache", "v_cache"))
"""Returns the new lengths and the turned query, which is empty if there are no rotary tables."""
append_op.register_fake(lambda _k, _v, q, lengths, *others: _allocate(q, lengths, others[5]))
