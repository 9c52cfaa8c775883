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
