"""Every stage agrees with upstream's lowering of the linalg form, and a difference is pinned."""

# REQUIRES: numpy
# RUN: %python %s

from programs import Attention
from run_tool import attempt, fails, random_inputs

PASSES = """fuse-attention outline schedule online-softmax tile decompose defer-reductions
form-clusters persist assign-rings software-pipeline split-loops assign-layouts prefetch-gathers
warp-specialize hand-over divide-work async-mma ping-pong lower-rings"""

attention = Attention(
    "linalg", layout="hsd", mask="bottom_right", static={"h": 2, "m": 200, "n": 300}
)
process, _ = attempt(attention.text(), [], "--random-inputs", "--compare-stages")
assert process.returncode == 0, process.stderr
stages = [line.split()[0] for line in process.stdout.splitlines() if line.startswith("fa3-")]
assert stages == [f"fa3-{name}" for name in PASSES.split()], stages

# With no room for rounding, the first pass that rounds is the one named.
attention = Attention("linalg", "f32", head_size=16, layout="sd", lse=False)
inputs = [x + 1e-3 for x in random_inputs(attention, m=20, n=20)]
flags = "--compare-stages", "--tolerance=1e-5", "--fa3-pipeline=compute-type=bf16"
fails("fa3-outline is the first to change the result", attention.text(), inputs, *flags)

attention = Attention(head_size=16, layout="sd", lse=False)
inputs = random_inputs(attention, m=20, n=20)
fails("fa3-decompose is the first to change the result", attention.text(), inputs, *flags[:2])
