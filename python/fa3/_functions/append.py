"""Writes the `attn.append` that puts new tokens in a cache, as part of an attention's program."""

from typing import NamedTuple

from torch import Tensor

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
    key_scales: Tensor | None = None
    value_scales: Tensor | None = None
    interleaved: bool = False
    same_position: bool = False

    def list_tensors(self) -> list[Tensor]:
        return [x for x in self[:8] if x is not None]

    def describe(self) -> "AppendVariant":
        k, _, offsets, cos, sin, positions, key_scales, value_scales, _, _ = self
        return AppendVariant(
            ELEMENTS[k.dtype],
            None if offsets is None else ELEMENTS[offsets.dtype],
            () if cos is None or sin is None else (ELEMENTS[cos.dtype], ELEMENTS[sin.dtype]),
            0 if cos is None else cos.shape[1],
            None if positions is None else ELEMENTS[positions.dtype],
            (key_scales is not None, value_scales is not None),
            self.interleaved,
            self.same_position,
        )


class AppendVariant(NamedTuple):
    """What a program is specialized on: the element types of `NewTokens`, and its flags."""

    element: str
    offsets: str | None
    tables: tuple[str, ...]
    pairs: int
    positions: str | None
    has_scales: tuple[bool, bool]
    interleaved: bool
    same_position: bool

    def write(self, f: FunctionWriter) -> dict[str, str]:
        """Takes the arguments of `NewTokens`. Returns the result that replaces each operand."""
        tokens = [None] * (2 if self.offsets else 3)
        for cache in "kv":
            f.take(f"new_{cache}", self.element, [*tokens, f.get_type(cache)[1][-1]])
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
        for name, is_given in zip(("key_scales", "value_scales"), self.has_scales, strict=True):
            if is_given:
                clauses.append(write_clause(name, f.take(name, "f32", [None, None])))
        clauses += [write_clause("outs", *replaced), write_result_types(*replaced)]
        f.write_op("attn.append", {f"next_{name}": name for name in replaced}, clauses)
        return {name: f"next_{name}" for name in replaced}
