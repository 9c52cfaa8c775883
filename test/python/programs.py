"""Writes one attention as MLIR text, in the attn dialect or in plain linalg."""

import math
import struct
from dataclasses import dataclass, field

# Dimensions are letters: batch, KV head, group, query (m), key (n), head sizes (d, e).
LAYOUTS = {
    "sd": "",
    "hsd": "h",
    "bhsd": "bh",
    "bshd": "bh",
    "bhgsd": "bhg",
    "bshgd": "bhg",
}


def f32(value):
    """Spells a float exactly."""
    return f"0x{struct.unpack('I', struct.pack('f', value))[0]:08X}"


@dataclass(frozen=True)
class Attention:
    source: str = "attn"
    dtype: str = "bf16"
    head_size: int = 128
    value_size: int | None = None
    layout: str = "bshd"
    transposed_k: bool = False
    mask: str | None = None
    """None, "top_left", "bottom_right", or the width of a window that ends bottom right."""
    scale: float | str | None = None
    """None for the usual one, or "argument" to take it at run time."""
    lse: bool = True
    static: dict = field(default_factory=dict, hash=False)
    """Sizes by letter. The others are dynamic."""
    sequences: tuple = ()
    """Clauses such as "key_lengths". Each takes an argument, after Q, K and V."""
    arguments: tuple = ()
    """More arguments, for `score` and `sink`."""
    score: str = ""
    """Ops that make %new of the scaled %score, the positions %i and %j and each %index<loop>."""
    sink: str = ""
    """A clause."""

    @property
    def batch(self):
        return LAYOUTS[self.layout]

    @property
    def constant_scale(self):
        return 1 / math.sqrt(self.head_size) if self.scale is None else self.scale

    def dims(self, operand):
        """The letters of q, k, v, o or lse, in memory order."""
        is_packed = f"{'key' if operand in 'kv' else 'query'}_offsets" in self.sequences
        return self._dense_dims(operand)[is_packed:]

    def _dense_dims(self, operand):
        if operand == "lse":
            return self.batch + "m"
        position, last = {"q": "md", "k": "nd", "v": "ne", "o": "me"}[operand]
        batch = self.batch if position == "m" else self.batch.replace("g", "")
        if operand == "k" and self.transposed_k:
            return batch + last + position
        if self.layout.startswith("bs"):
            return batch[0] + position + batch[1:] + last
        return batch + position + last

    def shapes(self, **sizes):
        """The shapes of Q, K and V, for sizes given by letter."""
        sizes = {"b": 2, "h": 2, "g": 3} | sizes | self.static
        sizes |= {"d": self.head_size, "e": self.value_size or self.head_size}
        return [[sizes[letter] for letter in self.dims(operand)] for operand in "qkv"]

    def visible_keys(self, queries, keys):
        """Query i sees the keys from i + first to i + last."""
        if not self.mask:
            return -queries, keys
        last = 0 if self.mask == "top_left" else keys - queries
        return last - int(self.mask) + 1 if self.mask.isdigit() else -queries, last

    def text(self):
        return _Writer(self).write()


class _Writer:
    def __init__(self, attention):
        self.a = attention
        self.sizes = {"d": attention.head_size, "e": attention.value_size or attention.head_size}
        self.sizes |= attention.static
        self.lines = []
        self.tensors = {f"%{x}": (attention.dims(x), attention.dtype) for x in "qkv"}

    def type(self, name):
        dims, element = self.tensors[name]
        return f"tensor<{''.join(f'''{self.sizes.get(d, '?')}x''' for d in dims)}{element}>"

    def typed(self, names):
        return f"{', '.join(names)} : {', '.join(map(self.type, names))}"

    def maps(self, loops, names):
        head = ", ".join(loops)
        maps = (f"affine_map<({head}) -> ({', '.join(self.tensors[x][0])})>" for x in names)
        return f"[{', '.join(maps)}]"

    def define(self, dims, element, text):
        name = f"%t{len(self.tensors)}"
        self.tensors[name] = dims, element
        self.lines.append(f"{name} = {text.replace('TYPE', self.type(name))}")
        return name

    def empty(self, dims, element):
        dynamic = ", ".join(f"%{d}" for d in dims if d not in self.sizes)
        return self.define(dims, element, f"tensor.empty({dynamic}) : TYPE")

    def generic(self, inputs, dims, element, body, start=None):
        """`body` reads %x0... and %acc, and makes %y."""
        init = self.empty(dims, element)
        if start:
            fill = f"linalg.fill ins({start} : f32) outs({init} : TYPE) -> TYPE"
            init = self.define(dims, element, fill)
        loops = dict.fromkeys(dims + "".join(self.tensors[x][0] for x in inputs))
        kinds = ", ".join('"parallel"' if d in dims else '"reduction"' for d in loops)
        arguments = ", ".join(f"%x{i}: {self.tensors[x][1]}" for i, x in enumerate(inputs))
        return self.define(
            dims,
            element,
            f"linalg.generic {{indexing_maps = {self.maps(loops, [*inputs, init])}, "
            f"iterator_types = [{kinds}]}} ins({self.typed(inputs)}) outs({init} : TYPE) {{\n"
            f"^bb0({arguments}, %acc: {element}):\n{body}\nlinalg.yield %y : {element}\n}} -> TYPE",
        )

    def matmul(self, lhs, rhs, dims):
        body, names = "", ["%x0", "%x1"]
        if self.a.dtype != "f32":
            body = "".join(f"{x}w = arith.extf {x} : {self.a.dtype} to f32\n" for x in names)
            names = [f"{x}w" for x in names]
        body += f"%p = arith.mulf {', '.join(names)} : f32\n%y = arith.addf %acc, %p : f32"
        return self.generic([lhs, rhs], dims, "f32", body, "%zero")

    def narrow(self, tensor):
        if self.a.dtype == "f32":
            return tensor
        body = f"%y = arith.truncf %x0 : f32 to {self.a.dtype}"
        return self.generic([tensor], self.tensors[tensor][0], self.a.dtype, body)

    def mask(self, index):
        """Makes %keep."""
        rank, mask = len(self.a.batch), self.a.mask
        text = f"%i = {index(rank)}\n%j = {index(rank + 1)}\n"
        if mask == "top_left":
            return text + "%keep = arith.cmpi sle, %j, %i : index\n"
        lengths = "%n, %m"
        if self.a.sequences:
            text += f"%queries = attn.length {rank}\n%keys = attn.length {rank + 1}\n"
            lengths = "%keys, %queries"
        text += f"%shift = arith.subi {lengths} : index\n%last = arith.addi %i, %shift : index\n"
        if mask == "bottom_right":
            return text + "%keep = arith.cmpi sle, %j, %last : index\n"
        return text + (
            f"%width = arith.constant {mask} : index\n%before = arith.subi %last, %width : index\n"
            "%past = arith.cmpi sle, %j, %last : index\n"
            "%near = arith.cmpi sgt, %j, %before : index\n%keep = arith.andi %past, %near : i1\n"
        )

    def write_attn(self):
        a = self.a
        outs = [self.empty(a.dims("o"), a.dtype)] + [self.empty(a.dims("lse"), "f32")] * a.lse
        results = ["%o", "%lse"][: len(outs)]
        self.tensors |= {x: self.tensors[out] for x, out in zip(results, outs, strict=False)}
        mask = ""
        if a.mask in ("top_left", "bottom_right"):
            mask = f"causal({a.mask})"
        elif a.mask:
            mask = f"mask {{\n{self.mask('attn.index {}'.format)}attn.yield %keep : i1\n}}"
        ins = ["%q", "%k", "%v"]
        score = "scale(%scale)"
        if a.score:
            names = [f"index{loop}" for loop in range(len(a.batch))] + ["i", "j"]
            indices = "".join(f"%{name} = attn.index {loop}\n" for loop, name in enumerate(names))
            score = (
                f"score {{\n^bb0(%product: f32):\n{indices}"
                f"%score = arith.mulf %product, %scale : f32\n{a.score}\nattn.yield %new : f32\n}}"
            )
        sequences = "".join(f" {name}(%{name} : tensor<?xi32>)" for name in a.sequences)
        self.lines.append(
            f"{', '.join(results)} = attn.attention ins({self.typed(ins)}) outs({self.typed(outs)})"
            f"{sequences} maps {self.maps(a.batch + 'mnde', ins + outs)} {score} {mask} {a.sink}"
        )
        return results

    def write_linalg(self):
        a = self.a
        rows, all = a.batch + "m", a.batch + "mn"
        scores = self.matmul("%q", "%k", all)
        scores = self.generic([scores], all, "f32", "%y = arith.mulf %x0, %scale : f32")
        if a.mask:
            body = self.mask("linalg.index {} : index".format)
            body += "%y = arith.select %keep, %x0, %hidden : f32"
            scores = self.generic([scores], all, "f32", body)
        lse = []
        if a.lse:
            top = self.generic(
                [scores], rows, "f32", "%y = arith.maximumf %acc, %x0 : f32", "%hidden"
            )
            body = "%low = arith.subf %x0, %x1 : f32\n%y = math.exp %low : f32"
            exp = self.generic([scores, top], all, "f32", body)
            total = self.generic([exp], rows, "f32", "%y = arith.addf %acc, %x0 : f32", "%zero")
            weights = self.generic([exp, total], all, "f32", "%y = arith.divf %x0, %x1 : f32")
            body = "%log = math.log %x1 : f32\n%y = arith.addf %x0, %log : f32"
            lse = [self.generic([top, total], rows, "f32", body)]
        else:
            softmax = (
                f"linalg.softmax dimension({len(rows)}) ins({scores} : TYPE) "
                f"outs({self.empty(all, 'f32')} : TYPE) -> TYPE"
            )
            weights = self.define(all, "f32", softmax)
        return [self.narrow(self.matmul(self.narrow(weights), "%v", a.dims("o"))), *lse]

    def write(self):
        a = self.a
        arguments = [f"%{x}: {self.type(f'%{x}')}" for x in "qkv"]
        arguments += [f"%{name}: tensor<?xi32>" for name in a.sequences] + list(a.arguments)
        self.lines += ["%zero = arith.constant 0.0 : f32"]
        self.lines += [f"%hidden = arith.constant {f32(-math.inf)} : f32"]
        if a.scale == "argument":
            arguments.append("%scale: f32")
        else:
            self.lines.append(f"%scale = arith.constant {f32(a.constant_scale)} : f32")
        for letter in a.dims("lse") + "n":
            operand = "k" if letter == "n" else "q"
            self.lines += [
                f"%{letter}_dim = arith.constant {a.dims(operand).index(letter)} : index",
                f"%{letter} = tensor.dim %{operand}, %{letter}_dim : {self.type(f'%{operand}')}",
            ]
        results = self.write_attn() if a.source == "attn" else self.write_linalg()
        body = "\n".join(self.lines)
        return (
            f"func.func @attention({', '.join(arguments)}) "
            f"-> ({', '.join(map(self.type, results))}) {{\n"
            f"{body}\nreturn {self.typed(results)}\n}}\n"
        )
