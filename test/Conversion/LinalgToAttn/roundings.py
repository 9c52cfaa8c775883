"""A rounding below 16 bits stays wherever it stands, and f64 is computed or left unfused."""

# REQUIRES: numpy
# RUN: %python %s

import subprocess

import numpy as np
from run_tool import run

STAGES = ("q", "k", "v", "bias", "s", "e", "sum", "p", "o")


def write(changes, wide="f32"):
    """`changes` has, by stage, the ops that make %y of %x. Q, K and V are f16."""

    def stage(name):
        type, element = {"sum": ("!row", wide)}.get(name, ("!s", wide))
        type, element = (
            ("!t", "f16") if name in "qkv" else ("!o", "f32") if name == "o" else (type, element)
        )
        body = changes.get(name, "").replace("TYPE", element)
        return f"""%{name} = linalg.map ins(%{name}0 : {type}) outs(%{name}0 : {type})
            (%x: {element}, %unused: {element}) {{
          {body}
          linalg.yield {"%y" if body else "%x"} : {element}
        }}"""

    return f"""!t = tensor<32x32xf16>
    !o = tensor<32x32xf32>
    !s = tensor<32x32x{wide}>
    !row = tensor<32x{wide}>
    func.func @f(%q0: !t, %k0: !t, %v0: !t, %bias0: !s) -> !o {{
      %zeros = arith.constant dense<0.0> : !s
      %narrow = arith.constant dense<0.0> : !o
      %rows = arith.constant dense<0.0> : !row
      {stage("q")} {stage("k")} {stage("v")} {stage("bias")}
      %products = linalg.matmul ins(%q, %k : !t, !t) outs(%narrow : !o) -> !o
      %widened = linalg.copy ins(%products : !o) outs(%zeros : !s) -> !s
      %s0 = linalg.add ins(%widened, %bias : !s, !s) outs(%zeros : !s) -> !s
      {stage("s")}
      %e0 = linalg.exp ins(%s : !s) outs(%zeros : !s) -> !s
      {stage("e")}
      %sum0 = linalg.reduce {{ arith.addf }} ins(%e : !s) outs(%rows : !row) dimensions = [1]
      {stage("sum")}
      %sums = linalg.broadcast ins(%sum : !row) outs(%zeros : !s) dimensions = [1]
      %p0 = linalg.div ins(%e, %sums : !s, !s) outs(%zeros : !s) -> !s
      {stage("p")}
      %weights = linalg.copy ins(%p : !s) outs(%narrow : !o) -> !o
      %o0 = linalg.matmul ins(%weights, %v : !o, !t) outs(%narrow : !o) -> !o
      {stage("o")}
      return %o : !o
    }}"""


def fuse(text):
    command = ["fa3-opt", "--fa3-pipeline=stop-at=attn"]
    process = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
    return process.stdout, process.stderr


assert "fa3.launch" in fuse(write({}))[0]
for narrow, mode in (("f8E5M2", ""), ("f8E4M3FN", ""), ("bf16", "downward")):
    for name in STAGES[3 if mode else 0 :]:
        rounding = f"""%n = arith.truncf %x {mode} : TYPE to {narrow}
            %y = arith.extf %n : {narrow} to TYPE"""
        fused, remarks = fuse(write({name: rounding}))
        assert f"to {narrow}" in fused, (name, narrow)
        if name in ("s", "e", "sum", "p"):
            assert "fa3.launch" not in fused, (name, narrow)
            assert "rounded to fewer than 16 bits, or not to nearest" in remarks, (name, remarks)
        else:
            assert "fa3.launch" in fused, (name, narrow, remarks)

draw = np.random.default_rng(0)
inputs = [np.round(4 * draw.normal(size=(32, 32))) / 8 for _ in range(4)]


def compare(text):
    (expected,), (result,) = (run(text, inputs, *flags) for flags in (["--no-compile"], []))
    np.testing.assert_allclose(result, expected, rtol=0, atol=2e-3)


# In f32 this would leave scores of 0.
THERE_AND_BACK = """%wide = arith.extf %x : f32 to f64
    %far = arith.constant 1.0e12 : f64
    %there = arith.addf %wide, %far : f64
    %back = arith.subf %there, %far : f64
    %y = arith.truncf %back : f64 to f32"""
assert "fa3.launch" in fuse(write({"s": THERE_AND_BACK}))[0]
compare(write({"s": THERE_AND_BACK}))

TANH = """%wide = arith.extf %x : f32 to f64
    %bounded = math.tanh %wide : f64
    %y = arith.truncf %bounded : f64 to f32"""
assert "such as a function in f64" in fuse(write({"s": TANH}))[1]
assert "fa3.launch" in fuse(write({"bias": TANH}))[0]
compare(write({"bias": TANH}))
assert "the scores need f64" in fuse(write({}, wide="f64"))[1]

# Under a step, a rounding to 16 bits decides the result too.
for step in (
    "%z = math.floor %n : bf16 %y = arith.extf %z : bf16 to f32",
    "%z = arith.fptosi %n : bf16 to i32 %y = arith.sitofp %z : i32 to f32",
    """%wide = arith.extf %n : bf16 to f32
    %rises = arith.cmpf ogt, %wide, %m : f32
    %y = arith.select %rises, %m, %offset : f32""",
):
    ops = f"""%offset = arith.constant 0.9999 : f32
    %m = arith.addf %x, %offset : f32
    %n = arith.truncf %m : f32 to bf16
    {step}"""
    assert "fa3.launch" in fuse(write({"s": ops}))[0]
    compare(write({"s": ops}))

POWER = """%whole = arith.fptosi %x : f32 to i32
    %power = math.ipowi %whole, %whole : i32
    %y = arith.sitofp %power : i32 to f32"""
assert "an op that a kernel lacks" in fuse(write({"s": POWER}))[1]

# Fusion does not follow so long a chain, which must not exhaust the stack.
CHAIN = "\n".join(f"%x{n + 1} = arith.addf %x{n}, %x : f32" for n in range(30000))
chained = write({"s": f"%x0 = arith.negf %x : f32\n{CHAIN}\n%y = arith.negf %x30000 : f32"})
assert "fa3.launch" not in fuse(chained)[0]
