"""Runs what --fa3-to-threads makes of a few ops, for all threads of a block at once.

The interpreter stops above this level, so nothing else checks its shuffles and its addresses
without a GPU.
"""

# REQUIRES: numpy
# RUN: %python %s

import operator
import re

import numpy as np
from run_tool import opt

THREADS = np.arange(3 * 128)
TYPES = {"i1": np.bool_, "i8": np.uint8, "i16": np.uint16, "i32": np.uint32, "index": np.uint32}
TYPES |= {"i64": np.uint64, "f16": np.float16, "f32": np.float32, "f64": np.float64}
BINARY = {"addi": "add", "subi": "sub", "muli": "mul", "divui": "floordiv", "remui": "mod"}
BINARY |= {"xori": "xor", "ori": "or_", "shli": "lshift", "shrui": "rshift", "addf": "add"}
CASTS = ("index_cast", "extui", "trunci", "sitofp", "extf", "uitofp", "truncf", "inttoptr")
SOURCES = {"x": THREADS.astype(np.uint32), "poison": []}
"""The results of the ops for a thread's id and for an empty vector."""
HEADER = """
!bytes = memref<65536xi8, #gpu.address_space<workgroup>>
#acc = #fa3_tile.regs<acc>
#lanes = #fa3_tile.regs<lanes>
"""


def evaluate(name, operands, rest, table):
    """Returns each thread's result of one op."""
    dtype = TYPES.get(rest.split()[-1])
    if name == "constant":
        return np.full(THREADS.shape, float(re.search(r"value = (\S+)", rest)[1])).astype(dtype)
    if name in BINARY:
        return getattr(operator, BINARY[name])(*operands)
    if name in CASTS:
        return operands[0].astype(dtype or np.uint32)
    if name == "bitcast":
        return operands[0].view(dtype)
    if name == "sync":
        assert "idx" in rest
        own_bits = operands[3] >> 8
        return operands[1][THREADS // 32 * 32 + (THREADS & own_bits | operands[2] % 32 & ~own_bits)]
    if name == "gather":
        return np.where(operands[1] < len(table), table.take(operands[1], mode="clip"), 0).astype(
            dtype
        )
    if name == "insertelement":
        return [*operands[0], operands[1]]
    if name == "extract_aligned_pointer_as_index":
        return np.zeros(THREADS.shape, np.uint32)
    # An empty `asm` passes its operand on.
    return operands[0] if name == "inline_asm" else SOURCES[name]


def stage(columns, body, element="f32", table=None, transposed=False):
    """`body` defines %tile of type !tile. Returns what the threads stage of it."""
    text = f"""{HEADER}
    !tile = tensor<128x{columns}xf32, #acc>
    gpu.module @kernels {{
      fa3.kernel @kernel(%table: memref<?x{element}>) {{
        %bytes = fa3_async.shared_memory : !bytes
        fa3_async.roles producer registers 24 {{}} consumers 2 registers 240 {{
          %c0 = arith.constant 0 : index
          {body}
          fa3_async.stage %tile {"transposed" * transposed}, %bytes[%c0] : !tile, !bytes
        }}
        fa3.return
      }}
    }}"""
    values, memory = {}, np.full(65536 // 4, np.nan, np.float32)
    lowered = opt(text, "--fa3-to-threads", "--mlir-print-op-generic")
    for result, name, uses, rest in re.findall(
        r'(?:(%\w+) = )?"[\w.]*\.(\w+)"\((.*?)\)(.*)', lowered
    ):
        operands = [values.get(x) for x in re.findall(r"%\w+", uses)]
        if name == "store":
            elements = operands[0] if isinstance(operands[0], list) else operands[:1]
            for i, x in enumerate(elements):
                memory[operands[1][128:] // 4 + i] = x[128:]
        # Only the branch between the roles compares, and here all threads take both sides.
        elif result and name != "cmpi" and (uses or name in (*SOURCES, "constant")):
            values[result] = evaluate(name, operands, rest, table)

    # Undo the panels and the 128-byte swizzle.
    rows, columns = np.indices((128, columns))
    line, along = (columns, rows) if transposed else (rows, columns)
    start = (along // 32 * (line.max() + 1) + line) * 32
    return memory[start + (along % 32 ^ line % 8 * 4)]


POSITIONS = """%zero = arith.constant 0.0 : f32
%tile = fa3_tile.iota %zero steps [1000, 1] : !tile"""
for columns, transposed in ((64, False), (40, False), (64, True), (24, True)):
    expected = np.arange(128)[:, None] * 1000 + np.arange(columns)
    np.testing.assert_array_equal(stage(columns, POSITIONS, transposed=transposed), expected)

# Each type goes through the shuffles of a broadcast. An i64 has its data in both halves.
random = np.random.default_rng(0)
WIDTHS = {"i1": 64, "i8": 80, "i16": 128, "i32": 16, "i64": 72, "f16": 112, "f32": 128, "f64": 64}
for element, columns in WIDTHS.items():
    table = random.integers(2 if element == "i1" else 250, size=columns + 3).astype(TYPES[element])
    if element == "i64":
        table |= table << 32
    convert = {"f16": "extf", "f64": "truncf"}.get(element, "uitofp")
    wide = f"tensor<128x{columns}x{element}, #acc>"
    line = f"tensor<1x{columns}x{element}, #lanes>"
    body = f"""%c3 = arith.constant 3 : index
    %places = fa3_tile.iota %c3 steps [0, 1] : tensor<1x{columns}xindex, #lanes>
    %line = fa3_tile.gather %table[%places : tensor<1x{columns}xindex, #lanes>]
        : memref<?x{element}> -> {line}
    %{"tile" if element == "f32" else "wide"} = fa3_tile.broadcast %line : {line} -> {wide}
    """
    if element != "f32":
        body += f"%tile = arith.{convert} %wide : {wide} to !tile"
    expected = np.broadcast_to(table[3:].astype(np.float32), (128, columns))
    np.testing.assert_array_equal(stage(columns, body, element, table), expected, element)
