"""Writes a variant of attention as `attn` IR, for any batch size, lengths and KV heads."""

from typing import NamedTuple

from .append import AppendVariant
from .writer import FunctionWriter, write_clause

SEQUENCE_CLAUSES = (
    "query_offsets",
    "query_lengths",
    "key_offsets",
    "key_lengths",
    "key_starts",
    "pages",
    "picks",
    "qv",
)
NO_SEQUENCES: tuple[str | None, ...] = (None,) * len(SEQUENCE_CLAUSES)


class Regions(NamedTuple):
    """The lines of each region, which may be empty.

    They can use the positions %b, %h, %i and %j, the lengths %queries and %keys, the scaled %score,
    the tensors %t0... of the types !t0..., the indices %n0... and the f32 scalars %f0.... Each ends
    in `attn.yield`. A sink has only the position %h.
    """

    score: str = ""
    mask: str = ""
    sink: str = ""
    weight: str = ""

    def has_slope(self, tensor: int) -> bool:
        """Whether the result may have a derivative by the tensor of this number."""
        return f"%t{tensor}[" in self.score + self.sink


class Variant(NamedTuple):
    """All that a program is specialized on.

    Its arguments are Q, K and V, the sequences, the lists of blocks, the tensors, the integers, the
    floats, any scale, and what is appended. It returns the output, any LSE, and caches that grew.
    A backward pass also takes the output, the LSE and their gradients, and returns dQ, dK, dV and
    the gradients of the `parameters`.
    """

    elements: tuple[str, str, str]
    """Of Q, K and V."""
    head_size: int
    value_size: int
    group_size: int = 1
    """The query's heads for each of the key's."""
    is_transposed: bool = False
    """Whether the heads come before the length."""
    has_scale: bool = False
    """If not, it is the default, as a constant."""
    has_lse: bool = False
    sequences: tuple[str | None, ...] = NO_SEQUENCES
    """The element type for each of `SEQUENCE_CLAUSES`, or None."""
    page_size: int | None = None
    """None where the kernel serves any."""
    block_shape: tuple[int, ...] = ()
    block_lists: int = 0
    tensors: tuple[tuple[str, int], ...] = ()
    """The element type and the rank of each."""
    integers: int = 0
    floats: int = 0
    regions: Regions = Regions()
    append: AppendVariant | None = None
    gradients: int = 0
    """For a backward pass, how many of the output and the LSE have one."""
    parameters: tuple[int, ...] = ()
    """The numbers of the tensors whose gradients a backward pass gives."""
    has_max: bool = False
    """Whether the LSE comes in two parts: the largest score, and a total."""
    value_start: int | None = None
    """If V is a view of K, its first column there."""

    @property
    def element(self) -> str:
        """Of the output."""
        return next((x for x in self.elements if not x.startswith("f8")), "bf16")

    def text(self) -> str:
        f = FunctionWriter("backward" if self.gradients else "attention")
        sequences, lists = self._take_arguments(f)
        operands = {name: name for name in ("q", "k", "v", *sequences, *lists)}
        caches = []
        if self.append:
            operands |= self.append.write(f)
            caches = [operands["k"], operands["v"]]
        if self.value_start is not None:
            operands["v"] = f.take_columns("view", "k", self.value_start, self.value_size)

        # The dimension of the query's heads, in each tensor that has them.
        heads = 1 if self.is_transposed else len(f.get_type("q")[1]) - 2
        lse_heads = 1 if self.is_transposed else heads - 1
        dims = dict.fromkeys(filter(f.has, ("q", "qv")), heads) | dict.fromkeys(lists, 1)
        for name in filter(f.has, ("output", "lse", "d_output", "d_lse")):
            operands[name], dims[name] = name, lse_heads if "lse" in name else heads
        is_grouped = self.group_size != 1
        if is_grouped:
            groups = [f.find_size("k", len(f.get_type("k")[1]) - 2 - self.is_transposed)]
            groups.append(str(self.group_size))
            for name, dim in dims.items():
                operands[name] = f.split(f"grouped_{name}", operands[name], dim, groups)

        if f.has("qv"):
            sequences.remove("qv")
            operands["q"] = f.concatenate("whole_q", operands["q"], operands["qv"])
            operands["k"] = f.concatenate("whole_k", operands["k"], operands["v"])
        # The picks are written like the lists of blocks, before the pages.
        sequences.sort(key=lambda name: name == "pages")

        clauses = [write_clause("ins", *(operands[x] for x in "qkv"))]
        if self.gradients:
            clauses.append(write_clause("forward", operands["output"], operands["lse"]))
            given = [operands[x] for x in ("d_output", "d_lse")[: self.gradients]]
            clauses.append(write_clause("gradients", *given))
            outputs = {
                f"d{x}": f.make_empty(f"no_d{x}", self.element, f.list_sizes(operands[x]))
                for x in "qkv"
            }
            outputs |= {f"dt{number}": f"t{number}" for number in self.parameters}
        else:
            outputs = self._make_outputs(f, operands["q"], lse_heads)
        clauses.append(write_clause("outs", *outputs.values()))
        clauses += [write_clause(name, operands[name]) for name in sequences]
        clauses += [f"blocks {list(self.block_shape)}"] * bool(lists)
        for counts, indices in zip(lists[::2], lists[1::2], strict=True):
            kind = counts.removesuffix("_counts")
            clauses.append(write_clause(kind, operands[counts], operands[indices]))
        clauses += ["layout(bshd)"] * (not self.is_transposed) + self._write_regions()
        f.write_op("attn.backward" if self.gradients else "attn.attention", outputs, clauses)

        dims = {"output": heads, "lse": lse_heads, "total": lse_heads, "dq": heads}
        results = [
            f.join(f"whole_{x}", x, dims[x]) if is_grouped and x in dims else x for x in outputs
        ]
        return f.finish(*results, *caches)

    def _make_outputs(self, f: FunctionWriter, q: str, lse_heads: int) -> dict[str, str]:
        *rows, _ = f.list_sizes(q)
        outputs = {"output": f.make_empty("no_output", self.element, [*rows, str(self.value_size)])}
        if self.has_lse:
            if not self.is_transposed:
                rows.append(rows.pop(lse_heads))
            for name in ("lse", "total")[: 1 + self.has_max]:
                outputs[name] = f.make_empty(f"no_{name}", "f32", rows)
        return outputs

    def _take_arguments(self, f: FunctionWriter) -> tuple[list[str], list[str]]:
        """Returns the names of the sequences' operands, and of the lists of blocks."""
        query_batch, key_batch = ([None] * (self.sequences[x] is None) for x in (0, 2))
        f.take("q", self.elements[0], [*query_batch, None, None, self.head_size])
        f.take("k", self.elements[1], [*key_batch, self.page_size, None, self.head_size])
        f.take("v", self.elements[2], [*key_batch, self.page_size, None, self.value_size])
        shapes: dict[str, list[int | None]] = {
            "pages": [None, None],
            "picks": [None] * (len(query_batch) + 2 + self.is_transposed),
            "qv": [*query_batch, None, None, self.value_size],
        }
        sequences = [
            f.take(name, element, shapes.get(name, [None]))
            for name, element in zip(SEQUENCE_CLAUSES, self.sequences, strict=True)
            if element
        ]
        lists = [
            f.take(f"{kind}_{part}", "i32", [None] * rank)
            for kind in ["masked", "whole"][: self.block_lists]
            for part, rank in (("counts", 3), ("indices", 4))
        ]
        for number, (element, rank) in enumerate(self.tensors):
            f.take(f"t{number}", element, [None] * rank)
        for number in range(self.integers):
            f.take(f"n{number}", "index")
        for name in [f"f{number}" for number in range(self.floats)] + ["scale"] * self.has_scale:
            f.take(name, "f32")
        rows: list[int | None] = [*query_batch, None, None]
        for name in ("output", "lse", "d_output", "d_lse")[: self.gradients and 2 + self.gradients]:
            if "lse" in name:
                f.take(name, "f32", rows)
            else:
                f.take(name, self.element, [*rows, self.value_size])
        return sequences, lists

    def _write_regions(self) -> list[str]:
        heads = ["%b = attn.index 0", "%h = attn.index 1"]
        if self.group_size != 1:
            heads[1:] = [
                f"%group_size = arith.constant {self.group_size} : index",
                "%kv_head = attn.index 1",
                "%member = attn.index 2",
                "%first_head = arith.muli %kv_head, %group_size : index",
                "%h = arith.addi %first_head, %member : index",
            ]
        query = 2 + (self.group_size != 1)
        positions = [*heads, f"%i = attn.index {query}", f"%j = attn.index {query + 1}"]
        positions += [f"%queries = attn.length {query}", f"%keys = attn.length {query + 1}"]
        size = self.head_size + self.value_size * (self.sequences[-1] is not None)
        scaling = [f"%scale = arith.constant {size**-0.5:.9e} : f32"] * (not self.has_scale)
        scaling += ["%score = arith.mulf %product, %scale : f32"]

        score, mask, sink, weight = self.regions
        entry = ["^bb0(%product: f32):", *scaling]
        regions = [
            _region("score", [*entry, *positions], score)
            if score
            else _region("score", entry, "attn.yield %score : f32")
        ]
        regions += [_region("mask", positions, mask)] if mask else []
        regions += [_region("sink", heads[1:], sink)] if sink else []
        return regions + ([_region("weight", positions, weight)] if weight else [])


def _region(keyword: str, preamble: list[str], body: str) -> str:
    lines = "".join(f"      {line}\n" for line in preamble + body.splitlines())
    return f"{keyword} {{\n{lines}    }}"
