"""Writes one attention in linalg, in a way that a seed picks among those that exporters have.

A tensor's layout lists its dimensions, each a string of the axes that it merges, or "1". The axes
are batch, head, group, query (i), key (j), and the two head sizes (d, e).
"""

import math
import random
from dataclasses import dataclass

import numpy as np

MINUS_INFINITY = {"f16": "0xFC00", "f32": "0xFF800000"}


@dataclass
class Tensor:
    name: str
    layout: list
    element: str


class Linalg:
    """Builds a function. Sizes of the `dynamic` axes are arguments."""

    def __init__(self, sizes, dynamic, seed):
        self.sizes, self.dynamic, self.lines = sizes | {"1": 1}, dynamic, []
        self.arguments = [(f"%{axis}", "index", np.array(sizes[axis])) for axis in dynamic]
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def shape(self, layout):
        return [math.prod(self.sizes[axis] for axis in dim) for dim in layout]

    def is_dynamic(self, dim):
        return any(axis in self.dynamic for axis in dim)

    def type(self, x, element=None):
        layout, element = (x, element) if element else (x.layout, x.element)
        sizes = ["?" if self.is_dynamic(dim) else str(self.shape([dim])[0]) for dim in layout]
        return f"tensor<{'x'.join([*sizes, element])}>"

    def emit(self, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def make(self, text, layout, element):
        return Tensor(self.emit(text), layout, element)

    def argument(self, layout, element, array):
        name = f"%arg{len(self.arguments)}"
        self.arguments.append((name, self.type(layout, element), array))
        return Tensor(name, layout, element)

    def constant(self, value, type):
        return self.emit(f"arith.constant {value} : {type}")

    def size(self, dim):
        value = self.constant(1, "index")
        for axis in dim:
            factor = (
                f"%{axis}" if axis in self.dynamic else self.constant(self.sizes[axis], "index")
            )
            value = self.emit(f"arith.muli {value}, {factor} : index")
        return value

    def empty(self, layout, element):
        sizes = ", ".join(self.size(dim) for dim in layout if self.is_dynamic(dim))
        return self.make(f"tensor.empty({sizes}) : {self.type(layout, element)}", layout, element)

    def filled(self, layout, element, value):
        type = self.type(layout, element)
        if "?" not in type and self.pick(True, False):
            return Tensor(self.constant(f"dense<{value}>", type), layout, element)
        scalar, empty = self.constant(value, element), self.empty(layout, element)
        text = f"linalg.fill ins({scalar} : {element}) outs({empty.name} : {type}) -> {type}"
        return self.make(text, layout, element)

    def dense(self, layout, element, array):
        if element.startswith("f"):
            bits = array.astype(f"<f{int(element[1:]) // 8}").tobytes().hex()
        text = f'"0x{bits}"' if element.startswith("f") else str(array.tolist()).lower()
        return Tensor(self.constant(f"dense<{text}>", self.type(layout, element)), layout, element)

    def maps(self, tensors):
        loops = list(dict.fromkeys(d for x in tensors[::-1] for d in x.layout if d != "1"))
        names = ", ".join(loops)
        maps = [", ".join(x.layout).replace("1", "0") for x in tensors]
        return loops, ", ".join(f"affine_map<({names}) -> ({map})>" for map in maps)

    def operands(self, inputs, outputs):
        return " ".join(
            f"{word}({', '.join(x.name for x in xs)} : {', '.join(map(self.type, xs))})"
            for word, xs in (("ins", inputs), ("outs", outputs))
            if xs
        )

    def generic(self, inputs, outputs, *body):
        """In `body`, %x0 and up are the elements, and {i} is the number of loop i."""
        tensors = [*inputs, *outputs]
        loops, maps = self.maps(tensors)
        kinds = ['"parallel"' if dim in outputs[0].layout else '"reduction"' for dim in loops]
        arguments = ", ".join(f"%x{n}: {x.element}" for n, x in enumerate(tensors))
        name = f"%v{len(self.lines)}"
        self.lines.append(
            f"{name}:{len(outputs)} = linalg.generic {{indexing_maps = [{maps}], "
            f"iterator_types = [{', '.join(kinds)}]}} {self.operands(inputs, outputs)} {{\n"
            f"^bb0({arguments}):\n"
            + "\n".join(body).format(**{dim: n for n, dim in enumerate(loops)})
            + f"\n}} -> ({', '.join(map(self.type, outputs))})"
        )
        return Tensor(f"{name}#0", outputs[0].layout, outputs[0].element)

    def map(self, op, *inputs, element=None, layout=None):
        """Applies one scalar op, with broadcasting."""
        last = inputs[-1].element
        element, layout = element or last, layout or max((x.layout for x in inputs), key=rank)
        types = f"{last} to {element}" if element != last and "cmp" not in op else last
        names = ", ".join(f"%x{n}" for n in range(len(inputs)))
        body = (f"%y = {op} {names} : {types}", f"linalg.yield %y : {element}")
        return self.generic(inputs, [self.empty(layout, element)], *body)

    def scalar(self, element, value):
        return self.filled([], element, value)

    def convert(self, x, element):
        op = "arith.extf" if x.element < element else "arith.truncf"
        return x if x.element == element else self.map(op, x, element=element)

    def move(self, x, layout):
        """Transposes or broadcasts."""
        output = self.empty(layout, x.element)
        if sorted(layout) == sorted(x.layout) and "1" not in layout and self.pick(True, False):
            order = [x.layout.index(dim) for dim in layout]
            text = f"linalg.transpose {self.operands([x], [output])} permutation = {order}"
            return self.make(text, layout, x.element)
        return self.generic([x], [output], f"linalg.yield %x0 : {x.element}")

    def reshape(self, x, layout):
        """Merges dimensions or splits them, but not both."""
        if layout == x.layout:
            return x
        source, result = self.type(x), self.type(layout, x.element)
        if self.pick(True, False, False):
            type = f"tensor<{len(layout)}xindex>"
            shape = self.emit(f"tensor.from_elements {', '.join(map(self.size, layout))} : {type}")
            text = f"tensor.reshape {x.name}({shape}) : ({source}, {type}) -> {result}"
            return self.make(text, layout, x.element)
        coarse, fine = sorted((x.layout, layout), key=len)
        groups, used = [], 0
        for dim in coarse:
            groups.append([])
            while used < len(fine) and fine[used] in dim + "1":
                groups[-1].append(used)
                used += 1
        if len(layout) < len(x.layout):
            text = f"tensor.collapse_shape {x.name} {groups}"
        else:
            sizes = [
                self.size(d) if self.is_dynamic(d) else str(self.shape([d])[0]) for d in layout
            ]
            text = f"tensor.expand_shape {x.name} {groups} output_shape [{', '.join(sizes)}]"
        return self.make(f"{text} : {source} into {result}", layout, x.element)

    def reduce(self, op, x, first):
        """Reduces the last dimension, and perhaps leaves it with size 1."""
        rows, kind = x.layout[:-1], self.pick("named", "generic", "kept", "expanded")
        output = self.filled([*rows, "1"] if kind == "kept" else rows, x.element, first)
        if kind == "named":
            operands = self.operands([x], [output])
            text = f"linalg.reduce {{ {op} }} {operands} dimensions = [{len(rows)}]"
            return self.make(text, rows, x.element)
        body = (f"%y = {op} %x0, %x1 : {x.element}", f"linalg.yield %y : {x.element}")
        result = self.generic([x], [output], *body)
        return self.reshape(result, [*rows, "1"]) if kind == "expanded" else result

    def matmul(self, x, y, init):
        operands, type = self.operands([x, y], [init]), self.type(init)
        *batch, rows, columns = init.layout
        if len(batch) <= 1 and x.layout[:-1] == [*batch, rows] and y.layout[-1] == columns:
            text = f"linalg.{'batch_' * len(batch)}matmul {operands} -> {type}"
        elif self.pick(True, False) or x.element != init.element:
            _, maps = self.maps([x, y, init])
            text = f"linalg.contract indexing_maps = [{maps}] {operands} -> {type}"
        else:
            body = (
                "%p = arith.mulf %x1, %x0 : @",
                "%y = arith.addf %p, %x2 : @",
                "linalg.yield %y : @",
            )
            return self.generic([x, y], [init], *(line.replace("@", x.element) for line in body))
        return self.make(text, init.layout, init.element)

    def text(self, results):
        arguments = ", ".join(f"{name}: {type}" for name, type, _ in self.arguments)
        types = ", ".join(map(self.type, results))
        body = "\n".join([*self.lines, f"return {', '.join(x.name for x in results)} : {types}"])
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}\n}}\n"


def rank(layout):
    return sum(dim != "1" for dim in layout), len(layout)


class Spelling(Linalg):
    """One attention: its `source`, its `inputs`, and what fusion should find."""

    def __init__(self, seed):
        pick = random.Random(seed).choice
        self.batch = pick(["", "h", "bh", "bh", "bhg"])
        sizes = {"b": pick([1, 2, 3]), "h": pick([1, 2, 2]), "g": 2, "d": 8, "e": pick([8, 16])}
        sizes |= {"i": pick([1, 5, 12, 12]), "j": pick([1, 12, 12, 12, 19])}
        super().__init__(sizes, pick(["", "", "ij", "bij"]), seed)
        self.data = np.random.default_rng(seed)
        self.element = pick(["f16", "f32"])
        self.wide = pick([self.element, "f32"])
        self.matmul_batch = [self.batch] if self.batch and pick([True, False]) else [*self.batch]
        self.bounded = self.has_empty_rows = False
        self.results = self.attend()
        self.source = self.text(self.results)
        self.inputs = [array for *_, array in self.arguments]

    def normal(self, layout, element):
        array = np.round(8 * self.data.normal(size=self.shape(layout))) / 16
        return self.argument(layout, element, array)

    def operand(self, heads, position, head, transposed, factor):
        """Brings Q, K or V from a layout that users have to the one that the matmul takes."""
        stored = self.pick([*heads, position, head], [*heads[:1], position, *heads[1:], head])
        if self.pick(True, False):
            x = self.normal(stored, self.element)
        else:
            x = self.reshape(
                self.normal([*stored[:-2], "".join(stored[-2:])], self.element), stored
            )
        x = self.convert(x, self.multiplied)
        if factor:
            x = self.map("arith.mulf", x, self.scalar(x.element, factor))
        inner = [head, position] if transposed else [position, head]
        if self.pick(True, False):
            x = self.move(x, x.layout[::-1])
        if len(heads) < len(self.batch) and self.pick(True, False):
            x = self.map("arith.addf", self.filled([*self.batch, *inner], x.element, 0.0), x)
        else:
            x = self.move(x, [*self.batch, *inner])
        return self.reshape(x, [*self.matmul_batch, *inner])

    def scores(self):
        scale = self.pick("none", "scores", "query", "split", "divisor", "reciprocal")
        shared = self.batch.replace("g", "")
        factors = {"query": (0.25, None), "split": (0.5, 0.5)}.get(scale, (None, None))
        q = self.operand(self.batch, "i", "d", self.pick(True, False, False), factors[0])
        k = self.operand(shared, "j", "d", self.pick(True, False), factors[1])
        order = self.pick("ij", "ij", "ji")
        layout, element = [*self.matmul_batch, *order], self.pick(self.multiplied, "f32")
        init = self.filled(layout, element, 0.0)
        if self.pick(True, False, False, False):
            init = self.move(self.normal([*order], element), layout)
        s = self.matmul(*((q, k) if order == "ij" else (k, q)), init)
        s = self.reshape(s, [*self.batch, *order])
        s = self.convert(s if order == "ij" else self.move(s, [*self.batch, *"ij"]), self.wide)
        if scale == "scores":
            s = self.map("arith.mulf", self.filled(s.layout, s.element, 0.25), s)
        elif scale == "divisor":
            root = self.argument([], "f64", np.array(math.sqrt(8)))
            s = self.map("arith.divf", s, self.convert(root, s.element))
        elif scale == "reciprocal":
            one, root = self.scalar(s.element, 1.0), self.scalar(s.element, 4.0)
            s = self.map("arith.mulf", s, self.map("arith.divf", one, root))
        return self.map("math.tanh", s) if self.pick(True, False, False) else s

    def visible(self, may_empty_a_row):
        """Returns a mask under which every query sees the first key, or one sees none."""
        kinds = ["index", "i1", "i8"] + ["iota", "triangle", "numbers"] * (not self.dynamic)
        kind, (rows, columns) = self.pick(*kinds), self.shape("ij")
        self.bounded = kind not in ("i1", "i8") and rows > 1 and columns > 1
        if kind == "index":
            body = ("%p = linalg.index {i} : index", "%q = linalg.index {j} : index")
            body += ("%y = arith.cmpi sle, %q, %p : index", "linalg.yield %y : i1")
            return self.generic([], [self.empty([*"ij"], "i1")], *body)
        if kind == "iota":
            i, j = (self.dense([x], "i32", np.arange(self.sizes[x])) for x in "ij")
            return self.map("arith.cmpi sge,", i, j, element="i1", layout=[*"ij"])
        triangle = np.tri(rows, columns, dtype=bool)
        if kind == "triangle":
            return self.dense([*"ij"], "i1", triangle)
        if kind == "numbers":
            ones, zero = self.dense([*"ij"], "f32", triangle), self.scalar("f32", 0.0)
            return self.map("arith.cmpf une,", ones, zero, element="i1")
        layout = self.pick([*"ij"], [*self.batch[:1], "1", "j"])
        keep = self.data.random(self.shape(layout)) < 0.6
        keep[..., 0] = True
        if may_empty_a_row and layout == [*"ij"]:
            keep[0], self.has_empty_rows = False, True
        mask = self.argument(layout, kind, keep.astype(np.int8))
        return (
            mask
            if kind == "i1"
            else self.map("arith.cmpi ne,", mask, self.scalar("i8", 0), element="i1")
        )

    def masked(self, s):
        kind, type = self.pick("none", "select", "add", "finite", "bias"), s.element
        if kind == "none":
            return s
        if kind == "bias":
            return self.map("arith.addf", s, self.normal([*self.batch[-1:], *"ij"], type))
        keep = self.visible(self.zeroes_empty_rows and kind != "finite")
        hidden = self.scalar(type, MINUS_INFINITY[type])
        if kind == "select":
            return self.map("arith.select", keep, s, hidden, layout=s.layout)
        if kind == "add":
            bias = self.map("arith.select", keep, self.scalar(type, 0.0), hidden)
        else:
            ones = self.map("arith.uitofp", keep, element=type)
            others = self.map("arith.subf", self.scalar(type, 1.0), ones)
            bias = self.map("arith.mulf", others, self.scalar(type, "-1.0e4"))
        return self.map("arith.addf", bias, s, layout=s.layout)

    def row_max(self, s):
        op, first = self.pick("arith.maximumf", "arith.maxnumf"), MINUS_INFINITY[s.element]
        if self.pick(True, False):
            return self.reduce(op, s, first)
        rows, type = s.layout[:-1], s.element
        body = ["%p = linalg.index {j} : index", "%q = arith.index_cast %p : index to i64"]
        body += [f"%y = {op} %x0, %x1 : {type}", f"%c = arith.cmpf ogt, %x0, %x1 : {type}"]
        body += ["%z = arith.select %c, %q, %x2 : i64", f"linalg.yield %y, %z : {type}, i64"]
        return self.generic(
            [s], [self.filled(rows, type, first), self.filled(rows, "i64", 0)], *body
        )

    def attend(self):
        self.multiplied = self.pick(self.element, self.wide)
        kind = self.pick("op", "divide", "reciprocal", "lse", "late")
        self.zeroes_empty_rows = kind != "late" and self.pick(True, False, False)
        s = self.masked(self.scores())
        top = self.row_max(s) if kind != "op" else None
        if kind == "op":
            empty = self.empty(s.layout, s.element)
            text = f"linalg.softmax dimension({len(s.layout) - 1}) {self.operands([s], [empty])}"
            p = self.make(f"{text} -> {self.type(s)}", s.layout, s.element)
        else:
            p = self.map("math.exp", self.map("arith.subf", s, top))
            total = self.reduce("arith.addf", p, 0.0)
        wants_lse = kind != "op" and not self.has_empty_rows and self.pick(True, False)
        if wants_lse or kind == "lse":
            lse = self.map("arith.addf", top, self.map("math.log", total), layout=s.layout[:-1])
        if kind == "divide":
            p = self.map("arith.divf", p, total)
        elif kind == "reciprocal":
            p = self.map(
                "arith.mulf", p, self.map("arith.divf", self.scalar(s.element, 1.0), total)
            )
        elif kind == "lse":
            p = self.map("math.exp", self.map("arith.subf", s, lse))
        if self.zeroes_empty_rows:
            hidden = self.scalar(s.element, MINUS_INFINITY[s.element])
            is_hidden = self.map("arith.cmpf oeq,", s, hidden, element="i1")
            empty_rows = self.reduce("arith.andi", is_hidden, 1)
            p = self.map("arith.select", empty_rows, self.scalar(s.element, 0.0), p)

        p = self.reshape(self.convert(p, self.multiplied), [*self.matmul_batch, *"ij"])
        v = self.operand(self.batch.replace("g", ""), "j", "e", self.pick(True, False), None)
        o = self.matmul(p, v, self.filled([*self.matmul_batch, *"ie"], self.multiplied, 0.0))
        o = self.reshape(o, [*self.batch, *"ie"])
        if kind == "late":
            o = self.map("arith.divf", self.convert(o, s.element), total)
        o = self.convert(o, self.element)
        if self.pick(True, False):
            o = self.move(o, [*self.batch[:1], "i", *self.batch[1:], "e"])
        return [o, lse] if wants_lse else [o]
