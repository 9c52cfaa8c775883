"""Writes a variant of attention as `attn` IR, for any batch size, lengths and number of heads."""

from typing import NamedTuple

SEQUENCE_CLAUSES = (
    "query_offsets",
    "query_lengths",
    "key_offsets",
    "key_lengths",
    "key_starts",
    "pages",
)


class Regions(NamedTuple):
    """The lines of each region, which may be empty.

    They can use the positions %b, %h, %i and %j, the lengths %queries and %keys, the scaled %score,
    the tensors %t0... of the types !t0..., the indices %n0... and the f32 scalars %f0.... Each ends
    in `attn.yield`.
    """

    score: str = ""
    mask: str = ""
    sink: str = ""


class Variant(NamedTuple):
    """All that a kernel is specialized on."""

    element: str
    head_size: int
    value_size: int
    is_grouped: bool
    has_scale: bool
    """If not, it is the default, which as a constant allows wider tiles."""
    has_lse: bool
    sequences: tuple[str | None, ...]
    """The element type for each of `SEQUENCE_CLAUSES`, or None."""
    block_shape: tuple[int, ...]
    block_lists: int
    tensors: tuple[tuple[str, int], ...]
    """The element type and the rank of each."""
    integers: int
    floats: int
    regions: Regions
    options: str
    """The pipeline's."""
    group_size: int | None
    page_size: int | None
    """These two are None where the kernel serves any."""

    def signature(self) -> list[tuple[str, int]]:
        """The element type and the rank of each argument, the last of which are the outputs."""
        query = (self.element, 3 + (self.sequences[0] is None) + self.is_grouped)
        key = (self.element, 3 + (self.sequences[2] is None))
        lists = [("i32", 3 + self.is_grouped), ("i32", 4 + self.is_grouped)]
        return [
            *(query, key, key),
            *(
                (element, 2 if name == "pages" else 1)
                for name, element in zip(SEQUENCE_CLAUSES, self.sequences, strict=True)
                if element
            ),
            *lists * self.block_lists,
            *self.tensors,
            *[("index", 0)] * self.integers,
            *[("f32", 0)] * (self.floats + self.has_scale),
            query,
            *[("f32", query[1] - 1)] * self.has_lse,
        ]

    def text(self) -> str:
        sequences = [name for name, x in zip(SEQUENCE_CLAUSES, self.sequences, strict=True) if x]
        lists = ["masked", "whole"][: self.block_lists]
        outputs = ["output", "lse"][: 1 + self.has_lse]
        names = [
            *"qkv",
            *sequences,
            *(f"{kind}_{part}" for kind in lists for part in ("counts", "indices")),
            *(f"t{number}" for number in range(len(self.tensors))),
            *(f"n{number}" for number in range(self.integers)),
            *(f"f{number}" for number in range(self.floats)),
            *["scale"] * self.has_scale,
            *outputs,
        ]
        group, page = ([size] if size else [] for size in (self.group_size, self.page_size))
        last_sizes: dict[str, list[int | str]] = {
            "q": [*group, self.head_size],
            "k": [*page, "?", self.head_size],
            "v": [*page, "?", self.value_size],
            "output": [*group, self.value_size],
        }
        aliases = "".join(
            f"!{name} = {_spell_type(element, rank, last_sizes.get(name, []))}\n"
            for name, (element, rank) in zip(names, self.signature(), strict=True)
        )

        clauses = [_operands("ins", *"qkv"), _operands("outs", *outputs)]
        clauses += [_operands(name, name) for name in sequences]
        clauses += [f"blocks {list(self.block_shape)}"] * bool(lists)
        clauses += [_operands(kind, f"{kind}_counts", f"{kind}_indices") for kind in lists]
        clauses += ["layout(bshd)", *self._regions()]
        results, types = (
            ", ".join(f"%new_{x}" for x in outputs),
            ", ".join(f"!{x}" for x in outputs),
        )
        separator = "\n    "
        return f"""{aliases}
func.func @attention({", ".join(f"%{name}: !{name}" for name in names)}) -> ({types}) {{
  {results} = attn.attention {separator.join(clauses)}
  return {results} : {types}
}}
"""

    def _regions(self) -> list[str]:
        heads = ["%b = attn.index 0", "%h = attn.index 1"]
        if self.is_grouped:
            heads[1:] = [
                f"%group_dim = arith.constant {2 + (self.sequences[0] is None)} : index",
                "%group_size = tensor.dim %q, %group_dim : !q",
                "%kv_head = attn.index 1",
                "%member = attn.index 2",
                "%first_head = arith.muli %kv_head, %group_size : index",
                "%h = arith.addi %first_head, %member : index",
            ]
        query = 2 + self.is_grouped
        positions = [*heads, f"%i = attn.index {query}", f"%j = attn.index {query + 1}"]
        positions += [f"%queries = attn.length {query}", f"%keys = attn.length {query + 1}"]
        scaling = [f"%scale = arith.constant {self.head_size**-0.5:.9e} : f32"] * (
            not self.has_scale
        )
        scaling += ["%score = arith.mulf %product, %scale : f32"]

        score, mask, sink = self.regions
        entry = ["^bb0(%product: f32):", *scaling]
        regions = [
            _region("score", [*entry, *positions], score)
            if score
            else _region("score", entry, "attn.yield %score : f32")
        ]
        regions += [_region("mask", positions, mask)] if mask else []
        return regions + ([_region("sink", heads, sink)] if sink else [])


def _spell_type(element: str, rank: int, last_sizes: list[int | str]) -> str:
    sizes = ["?"] * (rank - len(last_sizes)) + last_sizes
    return f"tensor<{''.join(f'{size}x' for size in sizes)}{element}>" if rank else element


def _operands(keyword: str, *names: str) -> str:
    return f"{keyword}({', '.join(f'%{x}' for x in names)} : {', '.join(f'!{x}' for x in names)})"


def _region(keyword: str, preamble: list[str], body: str) -> str:
    lines = "".join(f"      {line}\n" for line in preamble + body.splitlines())
    return f"{keyword} {{\n{lines}    }}"
