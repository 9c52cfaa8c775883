"""Seeded random masks give NumPy's result, and the tiles that they hide are never read."""

# REQUIRES: numpy
# RUN: %python %s

import itertools
import operator
import random

import numpy as np
from run_tool import run

QUERIES, KEYS, ROWS, COLUMNS = 150, 200, 64, 16
COMPARISONS = {"sle": operator.le, "slt": operator.lt, "sge": operator.ge, "sgt": operator.gt}
ARITHMETIC = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "floordivsi": operator.floordiv,
    "remui": operator.mod,
    "maxsi": np.maximum,
    "minsi": np.minimum,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
}


class Mask:
    """Writes a region. Each value is its name and what it holds for every query and key."""

    def __init__(self, draw, type):
        self.draw, self.type, self.lines, self.scalars = draw, type, [], []
        self.i, self.j = (
            self.position(loop, x) for loop, x in enumerate(np.ogrid[:QUERIES, :KEYS])
        )

    def define(self, text, values):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}", values

    def position(self, loop, values):
        index = self.define(f"attn.index {loop}", values)
        if self.type == "index":
            return index
        return self.define(f"arith.index_cast {index[0]} : index to {self.type}", values)

    def scalar(self, low, high):
        value = self.draw.randint(low, high)
        if self.draw.random() < 0.5:
            return self.define(f"arith.constant {value} : {self.type}", value)
        self.scalars.append(value)
        return f"%s{len(self.scalars) - 1}", value

    def apply(self, op, x, y, type=None):
        flags = " overflow<nsw>" if op in ("addi", "subi", "muli") else ""
        text = f"arith.{op} {x[0]}, {y[0]}{flags} : {type or self.type}"
        return self.define(text, ARITHMETIC[op](x[1], y[1]))

    def compare(self, x, y, predicate=None):
        predicate = predicate or self.draw.choice(list(COMPARISONS))
        others = {"eq": operator.eq, "ne": operator.ne, "ult": lambda x, y: (x >= 0) & (x < y)}
        values = (COMPARISONS | others)[predicate](x[1], y[1])
        return self.define(f"arith.cmpi {predicate}, {x[0]}, {y[0]} : {self.type}", values)

    def edge(self, kind):
        i, j, apply, scalar = self.i, self.j, self.apply, self.scalar
        if kind == "diagonal":
            return self.compare(apply("subi", j, i), scalar(-90, 90))
        if kind == "level":
            return self.compare(self.draw.choice([i, j]), scalar(0, 170))
        if kind == "steep":
            three = self.define(f"arith.constant 3 : {self.type}", 3)
            return self.compare(apply("muli", j, three), apply("muli", i, scalar(1, 5)))
        if kind == "range":
            return self.compare(apply("subi", i, j), scalar(1, 80), "ult")
        if kind == "band":
            difference = apply("subi", i, j)
            size = self.define(f"math.absi {difference[0]} : {self.type}", abs(difference[1]))
            return self.compare(size, scalar(0, 60), "sle")
        if kind == "clipped":
            return self.compare(j, apply(self.draw.choice(["maxsi", "minsi"]), i, scalar(0, 170)))
        if kind == "rounded":
            return self.compare(j, apply("subi", i, apply("remui", i, scalar(1, 70))))
        if kind in ("chunk", "other chunk", "negative chunk"):
            size = scalar(-70, -1) if kind == "negative chunk" else scalar(1, 70)
            chunks = apply("floordivsi", j, size), apply("floordivsi", i, size)
            return self.compare(*chunks, "ne" if kind == "other chunk" else "eq")
        if kind == "shifted chunk":
            size = scalar(1, 70)
            shifted = [apply("addi", position, scalar(-90, 90)) for position in (j, i)]
            return self.compare(*(apply("floordivsi", x, size) for x in shifted), "eq")
        return self.compare(apply("remui", apply("addi", i, j), scalar(2, 9)), scalar(0, 4))

    def formula(self, depth):
        if depth == 0:
            return self.edge(self.draw.choice([*TIGHT, "other chunk", "negative chunk", "stripes"]))
        op = self.draw.choice(["andi", "andi", "ori", "xori"])
        return self.apply(
            op, self.formula(depth - 1), self.formula(self.draw.randrange(depth)), "i1"
        )


def check(mask, keep, is_tight):
    text = f"""!q = tensor<{QUERIES}x16xf16>
    !kv = tensor<{KEYS}x16xf16>
    func.func @f(%q: !q, %k: !kv, %v: !kv
        {"".join(f", %s{n}: {mask.type}" for n in range(len(mask.scalars)))}) -> !q {{
      %o = attn.attention ins(%q, %k, %v : !q, !kv, !kv) outs(%q : !q) mask {{
        {chr(10).join(mask.lines)}
        attn.yield {keep[0]} : i1
      }}
      return %o : !q
    }}"""
    visible = np.broadcast_to(keep[1], (QUERIES, KEYS))
    # With equal scores, column c of the output is the share of the visible keys that have bit c.
    v = (np.arange(KEYS)[:, None] * 2654435761 >> np.arange(16) & 1).astype(np.float32)
    expected = visible @ v / np.maximum(visible.sum(1, keepdims=True), 1)
    rows = slice(None)
    if is_tight:
        first = ROWS * mask.draw.randrange(3)
        rows = slice(first, first + ROWS)
        for tile in range(0, KEYS, COLUMNS):
            if not visible[rows, tile : tile + COLUMNS].any():
                v[tile : tile + COLUMNS] = np.nan
    inputs = [np.zeros((QUERIES, 16)), np.zeros((KEYS, 16)), v, *map(np.array, mask.scalars)]
    (output,) = run(text, inputs, f"--fa3-pipeline=block-m={ROWS} block-n={COLUMNS}")
    np.testing.assert_allclose(output[rows], expected[rows], atol=1e-3, err_msg=text)


TIGHT = [
    "diagonal",
    "level",
    "steep",
    "range",
    "band",
    "clipped",
    "rounded",
    "chunk",
    "shifted chunk",
]
draw = random.Random(0)
types = itertools.cycle(["index", "i32", "i64"])
for kind in TIGHT * 4:
    mask = Mask(draw, next(types))
    # A union has gaps to skip.
    keep = mask.apply("ori", mask.edge(kind), mask.edge(draw.choice(["band", "range"])), "i1")
    check(mask, keep, is_tight=True)
for depth in [0, 1, 1, 2, 2, 3] * 5:
    mask = Mask(draw, next(types))
    check(mask, mask.formula(depth), is_tight=False)
