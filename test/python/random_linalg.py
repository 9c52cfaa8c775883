"""Writes seeded random scores and masks in linalg, over every integer and float type.

All values end in integers modulo 4, so that one wrong bit anywhere changes a weight by a factor of
e or more. Positions meet arguments and constants near each width's limits.
"""

import random
import struct

INTEGERS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64}
FLOATS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}
ARGUMENTS = ["index", "index", "index", "i32", "i64", "i64"]
TABLES = ["i8", "i32", "i64", "f16", "f32", "f64"]
TABLE_SIZE = 64

EXACT = ["addi", "subi", "muli"] * 3 + ["andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui"]
PREDICATES = ["slt", "sle", "sgt", "sge"] * 2 + ["eq", "ne", "ult", "ule", "ugt", "uge"]
FUNCTIONS = ["exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tanh", "erf"]
ROUNDINGS = ["floor", "ceil", "roundeven", "round", "trunc", "absf", "sqrt"]


def draw_integer(draw, bits):
    """Small, or near a power of two that some width ends at."""
    edge = draw.choice([0, 0, 0, *[2**n for n in (7, 15, 16, 29, 30, 31, 32, 40, 63) if n < bits]])
    value = draw.choice([1, 1, -1]) * edge + draw.randint(-40, 60)
    return max(-(2 ** (bits - 1)), min(value, 2 ** (bits - 1) - 1))


def draw_argument(draw, type):
    value = draw_integer(draw, 31 if type == "index" else INTEGERS[type])
    return max(value, 1 - 2**30) if type == "index" else value


class Body:
    """The ops of a `linalg.generic` over (h, i, j). Values are pairs of a name and a type."""

    def __init__(self, seed):
        self.draw, self.lines, self.values = random.Random(seed), [], []
        self.h, self.i, self.j = (self.emit(f"linalg.index {n} : index", "index") for n in range(3))
        self.scalars = [(f"%a{n}", type) for n, type in enumerate(ARGUMENTS)]
        self.values = [self.i, self.j, self.i, self.j, self.h, *self.scalars]

    def emit(self, text, type):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}", type

    def op(self, name, *operands, type=None):
        names = ", ".join(x[0] for x in operands)
        return self.emit(f"{name} {names} : {operands[-1][1]}", type or operands[-1][1])

    def constant(self, value, type):
        if type in FLOATS:
            value = f"{float(value):.9e}"
        return self.emit(f"arith.constant {value} : {type}", type)

    def pick(self, types):
        """Recent values are likelier, so that expressions grow deep."""
        found = [x for x in self.values if x[1] in types]
        if not found:
            return self.convert(self.j, self.draw.choice(list(types)))
        return found[int(len(found) * self.draw.random() ** 0.6)]

    def convert(self, x, type):
        source, unsigned = x[1], self.draw.random() < 0.25
        if source == type:
            return x
        if (source in FLOATS) != (type in FLOATS) and "index" in (source, type):
            return self.convert(self.convert(x, "i64"), type)
        if source in FLOATS and type in FLOATS:
            if FLOATS[source] == FLOATS[type] or {source, type} == {"f64", "bf16"}:
                return self.convert(self.convert(x, "f32"), type)
            name = "extf" if FLOATS[source] < FLOATS[type] else "truncf"
        elif source in FLOATS:
            limit = min(2 ** (INTEGERS[type] - 2), 2**14 if source == "f16" else 2**62)
            x = self.op("arith.minnumf", x, self.constant(limit, source))
            x, name = self.op("arith.maxnumf", x, self.constant(-limit, source)), "fptosi"
        elif type in FLOATS:
            if FLOATS[type] == 16:
                return self.convert(self.convert(x, "f32"), type)
            name = "uitofp" if unsigned else "sitofp"
        elif "index" in (source, type):
            name = "index_castui" if unsigned else "index_cast"
        elif INTEGERS[source] > INTEGERS[type]:
            name = "trunci"
        else:
            name = "extui" if unsigned else "extsi"
        return self.emit(f"arith.{name} {x[0]} : {source} to {type}", type)

    def beside(self, x):
        """Returns a second operand for `x`."""
        type = x[1]
        if self.draw.random() > 0.35:
            return self.convert(self.pick(FLOATS if type in FLOATS else INTEGERS), type)
        if type in FLOATS:
            return self.constant(self.draw.choice([41, 0.1, 3, -7, 0.5, 1000]), type)
        return self.constant(draw_integer(self.draw, INTEGERS[type]), type)

    def divisor(self, x):
        """Neither 0 nor -1, by which a division may be undefined."""
        y = self.beside(x)
        next = self.op("arith.addi", y, self.constant(1, x[1]))
        is_bad = self.op("arith.cmpi ule,", next, self.constant(1, x[1]), type="i1")
        return self.op("arith.select", is_bad, self.constant(7, x[1]), y)

    def compare(self):
        x = self.pick(INTEGERS | FLOATS)
        floats = ["olt", "ole", "oeq", "une", "ugt"]
        kind, predicates = ("cmpf", floats) if x[1] in FLOATS else ("cmpi", PREDICATES)
        name = f"arith.{kind} {self.draw.choice(predicates)},"
        return self.op(name, x, self.beside(x), type="i1")

    def grow_integer(self):
        draw, x = self.draw, self.pick(INTEGERS)
        kind = draw.choice(["exact"] * 4 + ["divide", "divide", "shift", "abs", "convert", "read"])
        if kind == "exact":
            return self.op(f"arith.{draw.choice(EXACT)}", x, self.beside(x))
        if kind == "divide":
            return self.op(f"arith.{draw.choice(DIVISIONS)}", x, self.divisor(x))
        if kind == "shift":
            most = self.constant(
                draw.choice([3, INTEGERS[x[1]] // 2 - 1, INTEGERS[x[1]] - 1]), x[1]
            )
            amount = self.op("arith.andi", self.beside(x), most)
            return self.op(f"arith.{draw.choice(['shli', 'shrsi', 'shrui'])}", x, amount)
        if kind == "abs":
            return self.op("math.absi", self.convert(x, "i64") if x[1] == "index" else x)
        if kind == "convert":
            return self.convert(self.pick(INTEGERS | FLOATS), draw.choice(list(INTEGERS)))
        type = draw.choice(TABLES)
        place = self.op("arith.remui", self.convert(x, "index"), self.constant(61, "index"))
        return self.emit(f"tensor.extract %{type}[{place[0]}] : tensor<?x{type}>", type)

    def grow_float(self):
        draw, x = self.draw, self.pick(FLOATS)
        kind = draw.choice(["arithmetic"] * 3 + ["remainder", "round", "function", "convert"])
        if kind == "arithmetic":
            name = draw.choice(["addf", "subf", "mulf", "divf", "divf", "maximumf", "minnumf"])
            return self.op(f"arith.{name}", x, self.beside(x))
        if kind == "convert":
            return self.convert(self.pick(INTEGERS | FLOATS), draw.choice(list(FLOATS)))
        if kind == "round":
            return self.op(
                f"math.{draw.choice(ROUNDINGS)}", self.convert(x, draw.choice(["f32", "f64"]))
            )
        x = self.convert(x, "f32")
        if kind == "remainder":
            return self.op("arith.remf", x, self.beside(x))
        # The host's library may be an ulp off, which the next step must not show.
        y = self.op(f"math.{draw.choice(FUNCTIONS)}", x)
        y = self.op("arith.minnumf", y, self.constant(16, "f32"))
        return self.op("math.floor", self.op("arith.mulf", y, self.constant(4, "f32")))

    def grow(self, count):
        for _ in range(count):
            chance = self.draw.random()
            if chance < 0.1:
                x = self.pick(INTEGERS | FLOATS)
                value = self.op("arith.select", self.compare(), x, self.beside(x))
            else:
                value = self.grow_integer() if chance < 0.7 else self.grow_float()
            self.values.append(value)

    def digest(self, values):
        """Returns an f32 from 0 to 3 that any change in `values` is likely to change."""
        total = self.constant(0, "i64")
        for x in values:
            if x[1] in FLOATS:
                x = self.convert(x, "f64")
                x = self.op("arith.mulf", x, self.constant(2**10, "f64"))
            x = self.op("arith.remui", self.convert(x, "i64"), self.constant(8191, "i64"))
            total = self.op("arith.addi", total, x)
        return self.convert(self.op("arith.remui", total, self.constant(4, "i64")), "f32")

    def edge(self):
        """Compares sums of positions and scalars, which the compiler will try to solve."""
        draw, type = self.draw, self.draw.choice(["index", "index", "i64", "i32"])
        shared = self.convert(draw.choice(self.scalars), type)
        sides = []
        for position in (self.j, self.i):
            x = self.convert(position, type)
            for _ in range(draw.randint(0, 2)):
                name = draw.choice(["addi", "addi", "subi", "muli", "maxsi", "floordivsi"])
                y = draw.choice([self.convert(draw.choice(self.scalars), type), None])
                y = y or self.constant(draw.choice([2, 3, 17, 2**20, 2**31 - 30]), type)
                if name == "floordivsi":
                    y = self.op("arith.maxsi", y, self.constant(1, type))
                x = self.op(f"arith.{name}", x, y)
            sides.append(self.op("arith.addi", x, shared) if draw.random() < 0.6 else x)
        return self.op(f"arith.cmpi {draw.choice(PREDICATES)},", *sides, type="i1")

    def mask(self):
        """Every query sees the first key."""
        keep = self.edge()
        for _ in range(self.draw.randint(0, 2)):
            other = self.compare() if self.draw.random() < 0.2 else self.edge()
            keep = self.op(f"arith.{self.draw.choice(['andi', 'ori'])}", keep, other)
        is_first = self.op("arith.cmpi sle,", self.j, self.constant(0, "index"), type="i1")
        return self.op("arith.ori", keep, is_first)


def write(seed, heads, queries, keys):
    """Returns a function that gives the scores, and one that attends with them."""
    body = Body(seed)
    first = len(body.values)
    body.grow(12)
    score = body.op("arith.addf", ("%s", "f32"), body.digest(body.values[first:]))
    hidden = body.emit(f"arith.constant 0x{struct.pack('>f', -float('inf')).hex()} : f32", "f32")
    result = body.op("arith.select", body.mask(), score, hidden)

    is_dynamic = seed % 4 != 0
    i, j = ("?", "?") if is_dynamic else (queries, keys)
    parameters = [f"{name}: {type}" for name, type in body.scalars]
    parameters += [f"%{type}: tensor<?x{type}>" for type in TABLES]
    newline = "\n"

    def function(result_type, ending):
        return f"""!q = tensor<{heads}x{i}x16xf16>
        !kt = tensor<{heads}x16x{j}xf16>
        !v = tensor<{heads}x{j}x{keys}xf16>
        !s = tensor<{heads}x{i}x{j}xf32>
        !o = tensor<{heads}x{i}x{keys}xf32>
        func.func @f(%q: !q, %kt: !kt, %v: !v, {", ".join(parameters)}) -> {result_type} {{
          %zero = arith.constant 0.0 : f32
          %c1 = arith.constant 1 : index
          %c2 = arith.constant 2 : index
          %m = tensor.dim %q, %c1 : !q
          %n = tensor.dim %kt, %c2 : !kt
          %empty = tensor.empty({"%m, %n" * is_dynamic}) : !s
          %zeros = linalg.fill ins(%zero : f32) outs(%empty : !s) -> !s
          %products = linalg.batch_matmul ins(%q, %kt : !q, !kt) outs(%zeros : !s) -> !s
          %scores = linalg.map ins(%products : !s) outs(%empty : !s) (%s: f32, %unused: f32) {{
            {newline.join(body.lines)}
            linalg.yield {result[0]} : f32
          }}
          {ending}
        }}"""

    attend = f"""%p = linalg.softmax dimension(2) ins(%scores : !s) outs(%empty : !s) -> !s
          %room = tensor.empty({"%m" * is_dynamic}) : !o
          %start = linalg.fill ins(%zero : f32) outs(%room : !o) -> !o
          %o = linalg.batch_matmul ins(%p, %v : !s, !v) outs(%start : !o) -> !o
          return %o : !o"""
    return function("!s", "return %scores : !s"), function("!o", attend)
