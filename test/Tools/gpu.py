"""fa3-run on the GPU, with ops on the host around the launch."""

# REQUIRES: hopper, numpy
# RUN: %python %s %S/../Interpreter/Device/regions.mlir

import sys
from pathlib import Path

from programs import Attention
from run_tool import check, random_inputs, run

for attention, options in [
    (Attention("linalg", layout="bshgd", mask="bottom_right"), ""),
    (Attention(dtype="f16", head_size=64, transposed_k=True), "persist=false"),
]:
    for keys in (0, 301):
        inputs = random_inputs(attention, m=200, n=keys)
        check(attention, inputs, "--device=gpu", f"--fa3-pipeline={options}")

COMPARE = "--device=gpu", "--random-inputs", "--compare-stages"
f32 = Attention("linalg", "f32", layout="hsd", mask="top_left", static={"h": 2, "m": 100, "n": 150})
run(f32.text(), [], *COMPARE, "--fa3-pipeline=compute-type=f16", results=0)
for entry in ("variant", "scale_at_run_time", "steep", "awkward"):
    run(Path(sys.argv[1]).read_text(), [], *COMPARE, f"--entry={entry}", results=0)
