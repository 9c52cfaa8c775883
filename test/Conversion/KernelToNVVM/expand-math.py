"""The expansion of each math op, run on the host, agrees with NumPy's in f64.

In f32 it is a few ulps off. Through f64, as under a step, it is correctly rounded.
"""

# REQUIRES: numpy
# RUN: %python %s

import math
import re
import subprocess

import numpy as np

UNARY = ["acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "exp", "exp2"]
UNARY += ["expm1", "log", "log10", "log1p", "log2", "sin", "sinh", "tan", "tanh"]
FUNCTIONS = {
    **{f"math.{x} %x": getattr(np, re.sub("^a", "arc", x)) for x in UNARY},
    "math.erf %x": np.vectorize(math.erf),
    "math.erfc %x": np.vectorize(math.erfc),
    "math.atan2 %x, %y": np.arctan2,
    "math.powf %x, %y": np.power,
    "arith.remf %x, %y": np.fmod,
}
CASES = [(op, "f32", function) for op, function in FUNCTIONS.items()]
CASES += [(op, "f64", function) for op, function in FUNCTIONS.items()]
CASES += [
    ("math.clampf %x to [%half, %three]", "f32", lambda x: np.clip(x, 0.5, 3)),
    ("math.fpowi %x, %two", "f32", np.square),
    ("math.fpowi %x, %two", "f64", np.square),
]

draw = np.random.default_rng(0)
SPECIAL = [0, -0.0, 1, -1, 0.5, 2, -2, 3, 8, 41, 441, 1000, 32768, 1e-40, np.inf, -np.inf, np.nan]
scales = [1, 30, 2.0 ** draw.integers(-140, 126, (2, 300))]
XS, YS = np.hstack(
    [np.reshape(np.meshgrid(SPECIAL, SPECIAL), (2, -1))]
    + [draw.normal(size=(2, 300)) * scale for scale in scales]
).astype(np.float32)


def pipe(text, *command):
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def write_function(number, op, type):
    def convert(name, cast, source, types):
        return f"%{name} = arith.{cast if type == 'f64' else 'bitcast'} %{source} : {types}"

    return f"""llvm.func @f{number}(%a: f32, %b: f32) -> f32 attributes {{fa3.recipe = #recipe}} {{
      %half = arith.constant 0.5 : f32
      %three = arith.constant 3.0 : f32
      %two = arith.constant 2 : i32
      {convert("x", "extf", "a", f"f32 to {type}")}
      {convert("y", "extf", "b", f"f32 to {type}")}
      %z = {op} : {type}{", i32" * ("fpowi" in op)}
      {convert("c", "truncf", "z", f"{type} to f32")}
      llvm.return %c : f32
    }}\n"""


functions = "".join(write_function(number, op, type) for number, (op, type, _) in enumerate(CASES))
recipe = """#recipe = #fa3.recipe<version = 1, threads = 1, shared_bytes = 0, workspace_bytes = 0,
    grid = affine_map<() -> (1)>, tensor_maps = []>"""
lowered = pipe(f"{recipe}\ngpu.module @m {{\n{functions}}}", "fa3-opt", "--fa3-to-nvvm")
host = re.sub(
    r" attributes \{.*\} \{|gpu.module @m \{", " {", lowered[lowered.index("gpu.module") :]
)
host = re.sub(r'"llvm.nvvm.ex2[\w.]*"', '"llvm.exp2"', host[host.index("{") + 1 : host.rindex("}")])

tables = "".join(
    f"""llvm.mlir.global constant @{name}(dense<"0x{values.tobytes().hex()}">
        : tensor<{len(values)}xf32>) : !llvm.array<{len(values)} x f32>
    """
    for name, values in (("xs", XS), ("ys", YS))
)
calls = "".join(
    f"""%z{n} = llvm.call @f{n}(%x, %y) : (f32, f32) -> f32
    %wide{n} = llvm.fpext %z{n} : f32 to f64
    llvm.call @printf(%format, %wide{n}) vararg(!llvm.func<void (ptr, ...)>)
        : (!llvm.ptr, f64) -> ()
    """
    for n in range(len(CASES))
)
reads = "".join(
    f"""%{x}s = llvm.mlir.addressof @{x}s : !llvm.ptr
    %{x}_at = llvm.getelementptr %{x}s[%i] : (!llvm.ptr, i32) -> !llvm.ptr, f32
    %{x} = llvm.load %{x}_at : !llvm.ptr -> f32
    """
    for x in "xy"
)
program = f"""{host[: host.rindex("}")]}
{tables}
llvm.mlir.global constant @format("%.9g \\00")
llvm.func @printf(!llvm.ptr, ...)
llvm.func @main() -> i32 {{
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %count = llvm.mlir.constant({len(XS)} : i32) : i32
  llvm.br ^loop(%zero : i32)
^loop(%i: i32):
  {reads}
  {calls}
  %next = llvm.add %i, %one : i32
  %more = llvm.icmp "slt" %next, %count : i32
  llvm.cond_br %more, ^loop(%next : i32), ^end
^end:
  llvm.return %zero : i32
}}"""
printed = pipe(pipe(program, "mlir-translate", "--mlir-to-llvmir"), "lli").split()
results = np.array(printed, dtype=np.float32).reshape(len(XS), len(CASES)).T

wrong = []
for (op, type, function), actual in zip(CASES, results, strict=True):
    with np.errstate(all="ignore"):
        operands = (XS, YS) if "%y" in op else (XS,)
        expected = function(*(x.astype(np.float64) for x in operands)).astype(np.float32)
    # A power's error grows with its logarithm. Results that are denormal may be flushed.
    relative, absolute = (0, 0) if type == "f64" else (2e-5 if "powf" in op else 1e-6, 2e-38)
    is_close = np.isclose(actual, expected, relative, absolute, equal_nan=True)
    wrong += [
        (op, type, XS[n], YS[n], actual[n], expected[n]) for n in np.flatnonzero(~is_close)[:4]
    ]
assert not wrong, "\n".join(" ".join(map(str, case)) for case in wrong)
