"""The expansion of each math op, run on the host, agrees with Python's own."""

# RUN: %python %s

import math
import re
import subprocess

from programs import f32

ANY, UNIT, POSITIVE = [-7.5, -2, -0.25, 0, 0.625, 1, 3], [-0.875, 0, 0.5], [0.125, 1, 2.5, 1000]
DOMAINS = {
    **dict.fromkeys(["asinh", "atan", "cos", "cosh", "erf", "erfc", "exp", "expm1"], ANY),
    **dict.fromkeys(["sin", "sinh", "tan", "tanh"], ANY),
    **dict.fromkeys(["acos", "asin", "atanh"], UNIT),
    **dict.fromkeys(["log", "log10", "log1p", "log2"], POSITIVE),
    "acosh": POSITIVE[1:],
}
CASES = {f"math.{name} %x : f32": (getattr(math, name), xs) for name, xs in DOMAINS.items()} | {
    "math.atan2 %x, %three : f32": (lambda x: math.atan2(x, 3), ANY),
    "math.cbrt %x : f32": (lambda x: math.copysign(abs(x) ** (1 / 3), x), ANY),
    "math.clampf %x to [%half, %three] : f32": (lambda x: min(max(x, 0.5), 3), [*ANY, 9]),
    "math.fpowi %x, %two : f32, i32": (lambda x: x**2, ANY),
    "math.powf %three, %x : f32": (lambda x: 3**x, ANY),
    "math.powf %x, %three : f32": (lambda x: x**3, ANY),
    "math.powf %x, %half : f32": (lambda x: math.sqrt(x) if x >= 0 else math.nan, ANY),
    "math.powf %x, %x : f32": (lambda x: x**x, [-2, 0, 3]),
}


def pipe(text, *command):
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


functions = "".join(
    f"""llvm.func @f{number}(%x: f32) -> f32 attributes {{fa3.recipe = #recipe}} {{
      %half = arith.constant 0.5 : f32
      %three = arith.constant 3.0 : f32
      %two = arith.constant 2 : i32
      %y = {op}
      llvm.return %y : f32
    }}\n"""
    for number, op in enumerate(CASES)
)
recipe = """#recipe = #fa3.recipe<version = 1, threads = 1, shared_bytes = 0, workspace_bytes = 0,
    grid = affine_map<() -> (1)>, tensor_maps = []>"""
lowered = pipe(f"{recipe}\ngpu.module @m {{\n{functions}}}", "fa3-opt", "--fa3-to-nvvm")
host = re.sub(
    r" attributes \{.*\} \{|gpu.module @m \{", " {", lowered[lowered.index("gpu.module") :]
)
host = re.sub(r'"llvm.nvvm.ex2[\w.]*"', '"llvm.exp2"', host[host.index("{") + 1 : host.rindex("}")])

checks = [(op, number, x) for number, (op, (_, xs)) in enumerate(CASES.items()) for x in xs]
calls = "".join(
    f"""%x{i} = llvm.mlir.constant({f32(x)} : f32) : f32
    %y{i} = llvm.call @f{number}(%x{i}) : (f32) -> f32
    %wide{i} = llvm.fpext %y{i} : f32 to f64
    llvm.call @printf(%format, %wide{i}) vararg(!llvm.func<void (ptr, ...)>)
        : (!llvm.ptr, f64) -> ()
    """
    for i, (_, number, x) in enumerate(checks)
)
program = f"""{host[: host.rindex("}")]}
llvm.mlir.global constant @format("%.9g \\00")
llvm.func @printf(!llvm.ptr, ...)
llvm.func @main() -> i32 {{
  %format = llvm.mlir.addressof @format : !llvm.ptr
  {calls}
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}}"""
printed = pipe(pipe(program, "mlir-translate", "--mlir-to-llvmir"), "lli").split()

wrong = []
for (op, _, x), word in zip(checks, printed, strict=True):
    actual, expected = float(word), CASES[op][0](x)
    both_nan = math.isnan(actual) and math.isnan(expected)
    if not both_nan and not math.isclose(actual, expected, rel_tol=2e-5, abs_tol=2e-6):
        wrong.append((op, x, actual, expected))
assert not wrong, wrong
